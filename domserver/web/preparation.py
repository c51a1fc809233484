"""Before the contest: each problem's verification and limits, and the languages."""

from collections import defaultdict

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import languages, versions
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.queries.contests import list_languages
from domserver.queries.judging import online_hosts
from domserver.queries.problem_files import count_outdated
from domserver.queries.problems import get_problem, list_problems
from domserver.queries.verification import problem_statuses
from domserver.web.context import form_field, requested_contest
from judgehost.contract import values
from judgehost.contract.problem import LanguageLimits

blueprint = Blueprint("preparation", __name__, url_prefix="/contests/<contest_id>/jury/prepare")


@blueprint.get("")
@allow(Access.JURY)
def overview(contest_id: str) -> str:
    return overview_page()


def overview_page() -> str:
    contest = requested_contest()
    hosts_by_version: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    libraries: dict[str, set[str]] = defaultdict(set)
    for name, host in online_hosts().items():
        for language, version in host.languages.items():
            hosts_by_version[language][version].append(name)
            libraries[language].update(host.libraries.get(language, ()))
    return render_template(
        "preparation.html",
        contest=contest,
        problems=list_problems(contest, JURY),
        statuses=problem_statuses(contest),
        languages=list_languages(contest),
        hosts_by_version=hosts_by_version,
        libraries=libraries,
    )


@blueprint.get("/problems/<problem_id>")
@allow(Access.JURY)
def problem(contest_id: str, problem_id: str) -> str:
    contest = requested_contest()
    shown = get_problem(contest, JURY, problem_id)
    return render_template(
        "verification.html",
        contest=contest,
        problem=shown,
        verification=problem_statuses(contest)[shown.key],
        outdated=count_outdated(shown),
        languages=[it for it in list_languages(contest) if it.definition],
    )


@blueprint.post("/problems/<problem_id>")
@allow(Access.ADMINS)
def edit(contest_id: str, problem_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    changes = {
        "time_s": form_field("time_limit", values.seconds),
        "memory_mib": form_field("memory_limit", values.mebibytes),
        "lazy": None if "all_tests" not in request.form else False,
        "small_tests_first": "small_tests_first" in request.form,
    }
    by_language = {
        it.id: LanguageLimits(
            language=it.id,
            time_factor=form_field(f"factor_for_{it.id}", values.number(0.1, 100, "")) or 1,
            time_s=form_field(f"time_for_{it.id}", values.seconds),
            memory_mib=form_field(f"memory_for_{it.id}", values.mebibytes),
        )
        for it in list_languages(contest)
    }
    versions.edit_problem(contest.key, problem_id, changes, by_language)
    return redirect(request.path, 303)


@blueprint.post("/problems/<problem_id>/verify")
@allow(Access.JURY)
def verify(contest_id: str, problem_id: str) -> ResponseReturnValue:
    versions.verify_again(requested_contest().key, problem_id)
    return redirect(url_for(".problem", contest_id=contest_id, problem_id=problem_id), 303)


@blueprint.post("/languages/<language>")
@allow(Access.ADMINS)
def set_language(contest_id: str, language: str) -> ResponseReturnValue:
    contest = requested_contest()
    libraries = [name for name in request.form.getlist("libraries") if name.isidentifier()]
    languages.set_toolchain(contest.key, language, form_field("toolchain", values.text))
    languages.set_libraries(contest.key, language, libraries)
    return redirect(url_for(".overview", contest_id=contest_id), 303)

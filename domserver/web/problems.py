"""The problems, with their statements and the form to submit."""

from pathlib import PurePosixPath

from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver.actions.submitting import Upload, submit
from domserver.auth.guards import Access, allow, audience, received_at
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView, list_languages
from domserver.queries.judging import languages_on_hosts
from domserver.queries.problems import (
    ProblemView,
    get_problem,
    list_problems,
    rules_of,
)
from domserver.queries.statements import get_statement, problem_file
from domserver.queries.submissions import list_submissions, own_cells
from domserver.web.context import requested_contest
from judgehost.contract.languages import Language
from judgehost.contract.messages import SourceFile

blueprint = Blueprint("problems", __name__, url_prefix="/contests/<contest_id>/problems")

_SHOWN_TYPES = {".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}


@blueprint.get("")
@allow(Access.EVERYONE)
def index(contest_id: str) -> str:
    contest = requested_contest()
    problems = list_problems(contest, audience())
    return render_template(
        "problems.html",
        contest=contest,
        problems=problems,
        rules=rules_of(contest, problems, with_voided=True),
        cells=own_cells(contest, audience()),
    )


# The slash lets a statement refer to its images by relative addresses.
@blueprint.get("/<problem_id>/", strict_slashes=True)
@allow(Access.EVERYONE)
def show(contest_id: str, problem_id: str) -> str:
    contest = requested_contest()
    return _page(contest, get_problem(contest, audience(), problem_id))


@blueprint.post("/<problem_id>/")
@allow(Access.TEAMS)
def post(contest_id: str, problem_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    problem = get_problem(contest, audience(), problem_id)
    try:
        number = submit(contest.key, audience(), _upload(problem))
    except RefusedError as error:
        return _page(contest, problem, str(error)), error.status
    page = url_for(".show", contest_id=contest_id, problem_id=problem_id, submitted=number)
    return redirect(page, 303)


@blueprint.get("/<problem_id>/<path:path>")
@allow(Access.EVERYONE)
def file(contest_id: str, problem_id: str, path: str) -> Response:
    blob = problem_file(get_problem(requested_contest(), audience(), problem_id), path)
    named = PurePosixPath(path)
    is_shown = named.parts[0] == "statement" and named.suffix.lower() in _SHOWN_TYPES
    response = send_file(blob, as_attachment=not is_shown, download_name=named.name, etag=blob.name)
    if named.suffix.lower() != ".pdf":  # browsers' PDF viewers do not start in a sandbox
        response.headers["Content-Security-Policy"] = (
            "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
        )
    response.cache_control.private = True
    return response


def _upload(problem: ProblemView) -> Upload:
    files = [
        SourceFile(it.filename, it.read()) for it in request.files.getlist("files") if it.filename
    ]
    if (code := request.form.get("code", "")).strip():
        if files:
            raise RefusedError("You gave both files and pasted code. Give only one of them.")
        files = [SourceFile("", code.replace("\r\n", "\n").encode())]
    return Upload(
        problem=problem.id,
        language=request.form.get("language"),
        files=files,
        time=received_at(),
        entry_point=request.form.get("entry_point", "").strip(),
        address=request.remote_addr,
        client_token=request.form.get("client_token"),
    )


def _choices(contest: ContestView, problem: ProblemView) -> list[Language]:
    """Nobody should be led to a language in which the submission would only wait."""
    allowed = [it for it in list_languages(contest) if it.id in (problem.languages or [it.id])]
    on_hosts = languages_on_hosts()
    judged = [it for it in allowed if it.toolchain or it.id in on_hosts]
    return [it.definition for it in judged or allowed if it.definition]


def _page(contest: ContestView, problem: ProblemView, error: str | None = None) -> str:
    own = []
    if audience().team_id:
        own = list_submissions(
            contest, audience(), only_open=True, problem_key=problem.key, newest=20
        )
    return render_template(
        "problem.html",
        contest=contest,
        problem=problem,
        statement=get_statement(problem),
        languages=_choices(contest, problem) if audience().team_id else [],
        own=own,
        submitted=request.args.get("submitted", type=int),
        error=error,
    )

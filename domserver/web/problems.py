"""A contest's problems, and what teams need to work on them."""

from importlib.resources import files

from flask import Blueprint, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.guesses import guess_entry_point
from domserver.formats.sources import MAX_BYTES, safe_name
from domserver.queries.archive import archived_from, is_over
from domserver.queries.places import Place, meant_place, suggested_problem
from domserver.queries.problems import get_problem, list_problems, rules_of
from domserver.queries.submissions import own_cells
from domserver.queries.toolchains import list_toolchains
from domserver.web import workspace
from domserver.web.context import origin_contest, requested_contest
from domserver.web.formatting import is_refresh
from judgehost.contract.languages import guess_language
from judgehost.contract.problem import Limits

blueprint = Blueprint("problems", __name__)

_PROBLEM = "/contests/<contest_id>/problems/<problem_id>/"


@blueprint.get("/contests/<contest_id>/problems")
@allow(Access.EVERYONE)
def index(contest_id: str, refusal: str | None = None) -> str:
    contest = requested_contest()
    problems = list_problems(contest, audience())
    return render_template(
        "problems.html",
        contest=contest,
        problems=problems,
        rules=rules_of(contest, problems, with_voided=True),
        cells=own_cells(contest, audience()),
        toolchains=list_toolchains(contest) if audience().team_id else [],
        archived=archived_from(contest, audience()),
        is_over=is_over(contest),
        max_bytes=MAX_BYTES,
        refusal=refusal,
    )


@blueprint.post("/contests/<contest_id>/problems")
@allow(Access.TEAMS)
def post_files(contest_id: str) -> ResponseReturnValue:
    names = [it.filename or "" for it in request.files.getlist("files")]
    try:
        place = meant_place(requested_contest(), audience(), request.form.get("problem"), names)
        return workspace.lead_to(workspace.send_form(place))
    except RefusedError as error:
        if is_refresh():
            raise
        return index(contest_id, str(error)), error.status, error.headers


# The slash lets a statement refer to its images by relative addresses.
@blueprint.get(_PROBLEM, strict_slashes=True)
@allow(Access.EVERYONE)
def show(contest_id: str, problem_id: str) -> str:
    return workspace.page(_place(problem_id))


@blueprint.post(_PROBLEM)
@allow(Access.TEAMS)
def post(contest_id: str, problem_id: str) -> ResponseReturnValue:
    return workspace.post(meant_place(requested_contest(), audience(), problem_id, []))


@blueprint.get(f"{_PROBLEM}<path:path>")
@allow(Access.EVERYONE)
def file(contest_id: str, problem_id: str, path: str) -> Response:
    return workspace.file(_place(problem_id), path)


@blueprint.get("/contests/<contest_id>/samples.zip")
@allow(Access.EVERYONE)
def samples(contest_id: str) -> Response:
    problems = [it for it in list_problems(requested_contest(), audience()) if it.is_readable]
    if not problems:
        raise NotFoundError("No problem is open to you now.")
    return workspace.samples(problems, contest_id)


@blueprint.get("/contests/<contest_id>/help")
@allow(Access.EVERYONE)
def guide(contest_id: str) -> str:
    contest = requested_contest()
    return render_template(
        "help.html",
        contest=contest,
        toolchains=list_toolchains(contest),
        memory_mib=Limits(0).memory_mib,
    )


@blueprint.get("/guess")
@allow(Access.ACCOUNTS)
def guess() -> Response:
    """What a submission of files with these names would be taken for."""
    names = request.args.getlist("name")
    contest = origin_contest()
    problem = contest and suggested_problem(contest, audience(), names)
    offered = [it.language for it in list_toolchains(contest)] if contest else None
    language = guess_language(map(safe_name, names), offered)
    return jsonify(
        problem=problem.id if problem else None,
        problem_title=f"{problem.label}: {problem.name}" if problem else None,
        language=language and language.id,
        language_name=language and language.name,
        has_entry_point=bool(language and language.entry_point_name),
        entry_point=language and guess_entry_point(names, language),
    )


@blueprint.get("/submit")
@allow(Access.EVERYONE)
def client() -> Response:
    """The command-line client, with this server's address in it."""
    source = files("domserver.web").joinpath("submit").read_text()
    source = source.replace('SERVER = ""', f"SERVER = {request.root_url!r}", 1)
    return workspace.download(source.encode(), "submit", "text/x-python")


def _place(problem_id: str) -> Place:
    contest = requested_contest()
    return Place(contest, get_problem(contest, audience(), problem_id))

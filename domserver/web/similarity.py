"""The jury's review of suspected copies."""

from io import BytesIO

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from domserver import tasks
from domserver.actions import similarity as actions
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow, takes_upload
from domserver.queries import similarity as queries
from domserver.queries.problems import list_problems
from domserver.similarity.sources import MAX_SOURCE_BYTES
from domserver.storage.models.similarity import CaseState, SourceKind
from domserver.tasks.similarity import check_for_copies
from domserver.web.context import (
    done,
    form_field,
    requested_contest,
    required_field,
    show_refusals_on,
)
from domserver.web.similarity_listing import export_case, listings
from domserver.web.tasks import watch
from judgehost.contract import values

blueprint = Blueprint("similarity", __name__, url_prefix="/contests/<contest_id>/jury/similarity")

CLUSTERS_PER_PAGE = 20
CASES_PER_CLUSTER = 5  # until the cluster is opened
CASES_PER_PAGE = 200
_KEY = "int(max=2147483647)"
_CASE = f"/cases/<{_KEY}:case_id>"


@blueprint.get("")
@allow(Access.READERS)
def overview(contest_id: str) -> str:
    return _overview()


@blueprint.get(_CASE)
@allow(Access.READERS)
def case(contest_id: str, case_id: int) -> str:
    return _case(case_id)


def _overview() -> str:
    contest = requested_contest()
    state = request.args.get("state", CaseState.OPEN, type=CaseState)
    page = max(request.args.get("page", 1, type=int), 1)
    clusters = queries.list_clusters(contest, state)
    if opened := request.args.get("cluster", type=int):
        clusters = [it for it in clusters if any(row.id == opened for row in it)]
        size, total = CASES_PER_PAGE, sum(map(len, clusters))
        shown = [(it, it[(page - 1) * size : page * size]) for it in clusters]
    else:
        size, total = CLUSTERS_PER_PAGE, len(clusters)
        shown = [(it, it[:CASES_PER_CLUSTER]) for it in clusters[(page - 1) * size : page * size]]
    return render_template(
        "similarity.html",
        contest=contest,
        check=queries.last_check(contest),
        counts=queries.count_cases(contest),
        state=state,
        clusters=shown,
        summaries=queries.summaries([row.id for it, rows in shown for row in (it[0], *rows)]),
        opened=opened,
        page=page,
        has_more=page * size < total,
        problems={it.key: it for it in list_problems(contest, JURY)},
        sources=queries.list_sources(contest),
    )


def _case(case_id: int) -> str:
    contest = requested_contest()
    view = queries.get_case(contest, case_id)
    return render_template(
        "similarity_case.html", contest=contest, view=view, listings=listings(view)
    )


def _page() -> str:
    case_id = (request.view_args or {}).get("case_id")
    return _case(case_id) if case_id else _overview()


show_refusals_on(blueprint, _page, Access.JURY)


@blueprint.post("/check")
@allow(Access.JURY)
def check(contest_id: str) -> ResponseReturnValue:
    token = tasks.start(check_for_copies, requested_contest().id, "Checking for copies")
    return watch(token, then=url_for(".overview", contest_id=contest_id))


@blueprint.post("/sources")
@allow(Access.JURY)
@takes_upload(16 * MAX_SOURCE_BYTES)
def add_sources(contest_id: str) -> ResponseReturnValue:
    uploads = request.files.getlist("files")
    files = [(it.filename, it.read(MAX_SOURCE_BYTES + 1)) for it in uploads if it.filename]
    problem, kind = form_field("problem", values.text), required_field("kind", SourceKind)
    actions.add_sources(requested_contest().key, problem, kind, files)
    return done("Added. It counts from the next check.", ".overview")


@blueprint.post(f"/sources/<{_KEY}:source_id>/remove")
@allow(Access.JURY)
def remove_source(contest_id: str, source_id: int) -> ResponseReturnValue:
    actions.remove_source(requested_contest().key, source_id)
    return done("The source is removed.", ".overview")


@blueprint.post(f"{_CASE}/decide")
@allow(Access.JURY)
def decide(contest_id: str, case_id: int) -> ResponseReturnValue:
    state = required_field("decision", CaseState)
    actions.decide(requested_contest().key, case_id, state, request.form.get("note", ""))
    if state is CaseState.DISMISSED:
        return done(f"Case {case_id} is dismissed.", ".overview")
    return done(f"Case {case_id} is {state}.", ".case", case_id=case_id)


@blueprint.post(f"{_CASE}/submissions/<{_KEY}:number>")
@allow(Access.JURY)
def ignore(contest_id: str, case_id: int, number: int) -> ResponseReturnValue:
    ignored = required_field("penalised", values.boolean)
    actions.ignore_for_case(requested_contest().key, case_id, number, ignored)
    message = f"Submission {number} {'is ignored' if ignored else 'counts again'}."
    return done(message, ".case", case_id=case_id)


@blueprint.post(f"{_CASE}/disqualify")
@allow(Access.ADMINS)
def disqualify(contest_id: str, case_id: int) -> ResponseReturnValue:
    team, is_out = required_field("team", values.text), required_field("penalised", values.boolean)
    actions.disqualify_for_case(requested_contest().key, case_id, team, is_out)
    message = f"Team {team} is {'disqualified' if is_out else 'reinstated'}."
    return done(message, ".case", case_id=case_id)


@blueprint.get(f"{_CASE}/export")
@allow(Access.READERS)
def export(contest_id: str, case_id: int) -> Response:
    contest = requested_contest()
    page = export_case(contest, queries.get_case(contest, case_id))
    return send_file(BytesIO(page), as_attachment=True, download_name=f"case-{case_id}.html")

"""One's own submissions. The jury is sent on to its own pages."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.judged import source_files
from domserver.queries.sent import get_sent, id_in_contest
from domserver.queries.statuses import status_of
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.web import workspace
from domserver.web.context import NUMBER, page_start, requested_contest

blueprint = Blueprint("submissions", __name__)

PAGE_SIZE = 100
_LATEST = 10
_LIST = "/contests/<contest_id>/submissions"


@blueprint.app_template_global()
def latest_verdicts(contest: ContestView) -> list[SubmissionView]:
    """Every page of a team has them, so that its script can tell what the socket missed."""
    if request.headers.get("Juryroom-Refresh") == "results":
        return []
    latest = list_submissions(contest, audience(), only_open=True, newest=_LATEST)
    return [it for it in reversed(latest) if it.verdict]


@blueprint.get(_LIST)
@allow(Access.ACCOUNTS)
def index(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    if audience().role in Access.JURY.value:
        return redirect(url_for("review.index", contest_id=contest_id))
    found = list_submissions(
        contest, audience(), only_open=True, before=page_start(), newest=PAGE_SIZE + 1
    )
    return render_template(
        "submissions.html",
        contest=contest,
        submissions=found[:PAGE_SIZE],
        has_older=len(found) > PAGE_SIZE,
    )


@blueprint.get(f"{_LIST}/{NUMBER}")
@allow(Access.ACCOUNTS)
def show(contest_id: str, number: int) -> ResponseReturnValue:
    if audience().role in Access.JURY.value:
        return redirect(url_for("review.submission", contest_id=contest_id, number=number))
    return _page(id_in_contest(contest_id, number))


@blueprint.get(f"{_LIST}/{NUMBER}/files/<name>")
@allow(Access.ACCOUNTS)
def download(contest_id: str, number: int, name: str) -> Response:
    return _file(id_in_contest(contest_id, number), name)


@blueprint.get("/practice/<sent_id>")
@allow(Access.ACCOUNTS)
def show_practice(sent_id: str) -> str:
    return _page(sent_id)


@blueprint.get("/practice/<sent_id>/files/<name>")
@allow(Access.ACCOUNTS)
def download_practice(sent_id: str, name: str) -> Response:
    return _file(sent_id, name)


def _page(sent_id: str) -> str:
    sent = get_sent(audience(), sent_id)
    return render_template(
        "submission.html",
        contest=None if sent.place.archived else sent.place.contest,
        sent=sent,
        status=status_of(sent),
        files=source_files(sent.key),
        workspace=workspace.address_of(sent.place),
        is_editable=bool(workspace.editable_source(sent)),
    )


def _file(sent_id: str, name: str) -> Response:
    for file in source_files(get_sent(audience(), sent_id).key):
        if file.name == name:
            return workspace.download(file.content, name, "text/plain")
    raise NotFoundError("The submission has no such file.")

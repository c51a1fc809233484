"""Submissions: a team's own, or for the jury everyone's."""

import io

from flask import Blueprint, Response, render_template, request, send_file

from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.queries.submission_details import get_details
from domserver.queries.submissions import list_submissions
from domserver.web.context import requested_contest

blueprint = Blueprint("submissions", __name__, url_prefix="/contests/<contest_id>/submissions")

PAGE_SIZE = 100
MAX_NUMBER = 2**31 - 1
NUMBER = f"<int(max={MAX_NUMBER}):number>"


@blueprint.get("")
@allow(Access.ACCOUNTS)
def index(contest_id: str) -> str:
    contest = requested_contest()
    before = min(max(request.args.get("before", MAX_NUMBER, type=int), 0), MAX_NUMBER)
    found = list_submissions(
        contest, audience(), only_open=True, before=before, newest=PAGE_SIZE + 1
    )
    return render_template(
        "submissions.html",
        contest=contest,
        submissions=found[:PAGE_SIZE],
        has_older=len(found) > PAGE_SIZE,
    )


@blueprint.get(f"/{NUMBER}")
@allow(Access.ACCOUNTS)
def show(contest_id: str, number: int) -> str:
    contest = requested_contest()
    details = get_details(contest, audience(), number=number)
    return render_template("submission.html", contest=contest, details=details)


@blueprint.get(f"/{NUMBER}/files/<name>")
@allow(Access.ACCOUNTS)
def download(contest_id: str, number: int, name: str) -> Response:
    for file in get_details(requested_contest(), audience(), number=number).files:
        if file.name == name:
            content = io.BytesIO(file.content)
            return send_file(content, "text/plain", as_attachment=True, download_name=name)
    raise NotFoundError("The submission has no such file.")

"""Submitting through the Contest API: as JSON, or as a form with files."""

from dataclasses import replace
from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response, request
from msgspec import Meta, Struct

from domserver.actions.forwarding import submit_as
from domserver.actions.submitting import Upload, submit
from domserver.api.contest.given import given_time, require_id
from domserver.api.responses import created, json_body
from domserver.auth.guards import Access, allow, audience, received_at
from domserver.errors import ForbiddenError, RefusedError
from domserver.formats.sources import unzip_sources
from domserver.live import api_objects as objects
from domserver.queries.contests import ContestView, get_contest
from domserver.queries.submissions import list_submissions
from judgehost.contract.messages import SourceFile

blueprint = Blueprint("submitting_api", __name__)


class _Archive(Struct):
    data: bytes
    mime: Literal["application/zip"] | None = None


class _Posted(Struct, kw_only=True):
    problem_id: str
    language_id: str | None = None  # the files' names tell
    team_id: str | None = None
    entry_point: str | None = None
    time: str | None = None
    id: str | None = None


class _PostedJson(_Posted):
    files: Annotated[list[_Archive], Meta(min_length=1, max_length=1)]


@blueprint.post("/contests/<contest_id>/submissions")
@allow(Access.SUBMITTERS)
def post_submission(contest_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    upload = replace(_upload(None), client_token=request.headers.get("Idempotency-Key"))
    return _answer(contest, submit(contest.key, audience(), upload))


@blueprint.put("/contests/<contest_id>/submissions/<item_id>")
@allow(Access.SUBMITTERS)
def put_submission(contest_id: str, item_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    if not audience().is_admin:
        raise ForbiddenError("Only an admin may give a submission's id.")
    return _answer(contest, submit_as(contest.key, audience(), _upload(item_id), item_id))


def _upload(item_id: str | None) -> Upload:
    posted, files = _from_form() if request.mimetype == "multipart/form-data" else _from_json()
    require_id(posted.id, item_id)
    return Upload(
        problem=posted.problem_id,
        language=posted.language_id,
        files=files,
        time=given_time(posted.time) or received_at(),
        entry_point=posted.entry_point,
        team=posted.team_id,
        address=request.remote_addr,
    )


def _answer(contest: ContestView, number: int) -> Response:
    [view] = list_submissions(contest, audience(), number=number)
    late = {} if view.in_time else {"too_late": True}
    path = f"contests/{contest.id}/submissions/{view.id}"
    return created(objects.submission(contest, view) | late, path)


def _from_json() -> tuple[_Posted, list[SourceFile]]:
    posted = json_body(_PostedJson)
    return posted, unzip_sources(posted.files[0].data)


def _from_form() -> tuple[_Posted, list[SourceFile]]:
    """DOMjudge's clients say `problem` and `language`."""
    fields = {
        f"{name}_id" if name in ("problem", "language") else name: value
        for name, value in request.form.items()
    }
    uploads = request.files.getlist("code[]") + request.files.getlist("code")
    try:
        posted = msgspec.convert(fields, _Posted)
    except msgspec.ValidationError as error:
        raise RefusedError(f"The form is not as expected: {error}") from None
    return posted, [SourceFile(file.filename or "", file.read()) for file in uploads]

"""The event feed's address."""

from flask import Blueprint, Response, request, stream_with_context

from domserver.api.contest.dialects import KINDS, flag, requested_dialect
from domserver.api.contest.feed.readers import Reader
from domserver.auth.guards import Access, allow, audience
from domserver.errors import RefusedError
from domserver.queries.contests import get_contest

blueprint = Blueprint("event_feed", __name__)


@blueprint.get("/contests/<contest_id>/event-feed")
@allow(Access.EVERYONE)
def event_feed(contest_id: str) -> Response:
    contest = get_contest(contest_id, audience())
    named = ",".join(request.args.getlist("types")).replace("contests", "contest")
    dialect = requested_dialect()
    # The specification's checker takes an account in the feed for a fault.
    usual = set(KINDS) - {"accounts"} if dialect.is_strict else set(KINDS)
    kinds = set(named.split(",")) if named else usual
    if unknown := kinds - {*KINDS, "commentary"}:
        raise RefusedError(f"types: there is no {min(unknown)!r}.")
    reader = Reader(contest, audience(), dialect, kinds)
    if token := request.args.get("since_token") or request.args.get("since_id"):
        reader.resume(token)
    return Response(
        stream_with_context(reader.chunks(stays_open=flag("stream", default=True))),
        mimetype="application/x-ndjson",
        headers={"X-Accel-Buffering": "no"},  # or nginx would hold lines back
    )

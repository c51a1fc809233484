"""Setting the start and the thaw through the Contest API."""

from typing import cast

import msgspec
from flask import Blueprint, Response, request
from msgspec import UNSET, Struct, UnsetType

from domserver.actions.timing import set_start, set_thaw
from domserver.api.contest import routes
from domserver.api.contest.given import parsed, require_id
from domserver.api.responses import json_body
from domserver.auth.guards import Access, allow, audience
from domserver.errors import RefusedError
from domserver.formats.times import parse_instant, parse_span
from domserver.queries.contests import get_contest

blueprint = Blueprint("timing_api", __name__)


class _Change(Struct, kw_only=True, forbid_unknown_fields=True):
    id: str
    start_time: str | UnsetType | None = UNSET
    countdown_pause_time: str | None = None
    scoreboard_thaw_time: str | None = None
    force: bool = False  # DOMjudge's way round the 30 seconds' notice


@blueprint.patch("/contests/<contest_id>")
@allow(Access.ADMINS)
def change_contest(contest_id: str) -> Response:
    contest, change = get_contest(contest_id, audience()), _change()
    require_id(change.id, contest_id)
    start, pause, thaw = change.start_time, change.countdown_pause_time, change.scoreboard_thaw_time
    if start is not UNSET and thaw is None:
        set_start(
            contest.key,
            parsed("start_time", parse_instant, start) if start else None,
            parsed("countdown_pause_time", parse_span, pause) if pause else None,
            change.force,
        )
    elif start is UNSET and pause is None and thaw is not None:
        wanted = parsed("scoreboard_thaw_time", parse_instant, thaw)
        if set_thaw(contest.key, wanted) == wanted:
            return Response(status=204)
    else:
        raise RefusedError("Give either start_time or scoreboard_thaw_time.")
    return routes.contest(contest_id)


def _change() -> _Change:
    """DOMjudge's scripts send a form."""
    if "id" not in request.form:
        return cast(_Change, json_body(_Change))
    try:
        return msgspec.convert(request.form.to_dict(), _Change, strict=False)
    except msgspec.ValidationError as error:
        raise RefusedError(f"The form is not as expected: {error}") from None

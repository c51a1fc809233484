"""Printing as DOMjudge's `submit --print` asks for it."""

import base64

from flask import Blueprint, Response, current_app, request

from domserver import tasks
from domserver.actions.printing import Attempt, request_printout
from domserver.api.contest.given import parsed
from domserver.api.responses import json_response
from domserver.auth.guards import Access, allow, audience
from domserver.errors import ForbiddenError
from domserver.formats.printouts import read_listing
from domserver.queries.contests import list_contests
from domserver.queries.teams import own_team
from domserver.storage.models.deliveries import PrintState, version_of
from domserver.tasks.printing import print_by_command

blueprint = Blueprint("printing_api", __name__)


@blueprint.post("/printing/team")
@allow(Access.TEAMS)
def send() -> Response:
    """The request names no contest. It goes to one that runs, or else to the newest."""
    contests = [it for it in list_contests(audience()) if it.options.printing]
    contests.sort(key=lambda it: not it.state.started or bool(it.state.ended))
    for contest in contests:
        if team := own_team(contest, audience()):
            break
    else:
        raise ForbiddenError("Your team is in no contest with printing.")
    content = parsed("file_contents", base64.b64decode, request.form.get("file_contents", ""))
    listing = read_listing(request.form.get("original_name", ""), content)
    key, _ = request_printout(contest.key, team.key, listing)
    if current_app.extensions["settings"].print_command:
        attempt = Attempt(contest.key, key, version_of(PrintState.WAITING, 0))
        tasks.start(print_by_command, attempt, f"Printout {key}")
    return json_response({"success": True, "output": ""})

"""The address that DOMjudge's `submit` prints after submitting."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from domserver.auth.guards import Access, allow, audience
from domserver.errors import NotFoundError
from domserver.queries.contests import list_contests
from domserver.queries.submissions import list_submissions

blueprint = Blueprint("domjudge", __name__)


@blueprint.get("/team/submission/<item_id>")
@allow(Access.TEAMS)
def submission(item_id: str) -> ResponseReturnValue:
    """It names no contest, so the team's latest submission with that id is meant."""
    found = [
        (view.time, contest.id, view.number)
        for contest in list_contests(audience())
        for view in list_submissions(contest, audience(), only_open=True, submission_id=item_id)
    ]
    if not found:
        raise NotFoundError("You have no such submission to see.")
    _, contest_id, number = max(found)
    return redirect(url_for("submissions.show", contest_id=contest_id, number=number))

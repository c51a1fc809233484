"""Teams send code to be printed, and staff see to it."""

from flask import (
    Blueprint,
    Response,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from domserver import tasks
from domserver.actions import printing as actions
from domserver.auth.guards import Access, allow, audience
from domserver.errors import ForbiddenError, RefusedError
from domserver.formats import printouts
from domserver.queries import printing as queries
from domserver.queries.contests import ContestView
from domserver.queries.teams import TeamView, own_team
from domserver.storage.models.deliveries import PrintState, version_of
from domserver.storage.store import current_store
from domserver.tasks.printing import COMMAND_TIMEOUT_S, make_pdf, print_by_command
from domserver.web.context import NUMBER, done, requested_contest, required_field, show_refusals_on

blueprint = Blueprint("printing", __name__, url_prefix="/contests/<contest_id>")

PAGE_SIZE = 50


@blueprint.get("/print")
@allow(Access.TEAMS)
def form(contest_id: str) -> str:
    return _team_page()


@blueprint.post("/print")
@allow(Access.TEAMS)
def send(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    team, file, pasted = _team(contest), request.files.get("file"), request.form.get("text", "")
    if file and pasted.strip():
        raise RefusedError("Choose a file or paste code, not both.")
    listing = (
        printouts.read_listing(file.filename or "", file.read())
        if file
        else printouts.read_listing("Pasted text", pasted.encode())
    )
    number, is_new = actions.request_printout(contest.key, team.key, listing)
    if _has_command():
        _start(actions.Attempt(contest.key, number, version_of(PrintState.WAITING, 0)))
    said = "Sent. Someone will bring it to you." if is_new else "You have just sent that."
    return done(said, ".form")


@blueprint.get("/printouts")
@allow(Access.PRINT_STAFF)
def queue(contest_id: str) -> str:
    return _staff_page()


@blueprint.post(f"/printouts/{NUMBER}")
@allow(Access.PRINT_STAFF)
def print_one(contest_id: str, number: int) -> ResponseReturnValue:
    attempt = actions.Attempt(requested_contest().key, number, required_field("seen", str))
    if _has_command():
        _start(attempt)
        return done(f"Printout {number} goes to the printer.", ".queue")
    actions.begin_printing(attempt)
    return redirect(url_for(".pdf", contest_id=contest_id, number=number), 303)


@blueprint.get(f"/printouts/{NUMBER}.pdf")
@allow(Access.PRINT_STAFF)
def pdf(contest_id: str, number: int) -> Response:
    contest = requested_contest()
    queries.get_printout(contest, number)
    made = tasks.wait_for(
        tasks.start(make_pdf, (contest.key, number), f"Printout {number}")
    ).download
    assert made
    return send_file(current_store().blobs.path(made.blob), download_name=made.filename, etag=False)


@blueprint.post(f"/printouts/{NUMBER}/<any(printed, discarded):state>")
@allow(Access.PRINT_STAFF)
def settle(contest_id: str, number: int, state: str) -> ResponseReturnValue:
    actions.settle(requested_contest().key, number, PrintState(state))
    return done(f"Printout {number} is {state}.", ".queue")


def _has_command() -> bool:
    return bool(current_app.extensions["settings"].print_command)


def _start(attempt: actions.Attempt) -> None:
    tasks.start(print_by_command, attempt, f"Printout {attempt.key}")


def _team(contest: ContestView) -> TeamView:
    if not contest.options.printing:
        raise ForbiddenError("This contest has no printing.")
    if (team := own_team(contest, audience())) is None:
        raise ForbiddenError("Your team is not in this contest.")
    return team


def _team_page() -> str:
    contest = requested_contest()
    return render_template(
        "print.html",
        contest=contest,
        printouts=queries.of_team(contest, _team(contest).key, PAGE_SIZE),
        max_pages=printouts.MAX_PAGES,
    )


def _staff_page() -> str:
    contest = requested_contest()
    return render_template(
        "printouts.html",
        contest=contest,
        unfinished=queries.unfinished(contest, PAGE_SIZE),
        finished=queries.finished(contest, PAGE_SIZE),
        has_command=_has_command(),
        patience=2 * COMMAND_TIMEOUT_S * 1000,
    )


def _page() -> str:
    return _staff_page() if audience().role in Access.PRINT_STAFF.value else _team_page()


show_refusals_on(blueprint, _page, Access.ACCOUNTS)

"""The front page, logging in and out, and registering."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import roster
from domserver.auth.addresses import team_at_address
from domserver.auth.audience import PUBLIC
from domserver.auth.credentials import password_checker
from domserver.auth.guards import Access, allow, audience
from domserver.auth.hashing import parse_password
from domserver.auth.sessions import log_in, log_in_by_address, log_out, start_session
from domserver.errors import ForbiddenError, NotFoundError, RefusedError
from domserver.formats.roster import parse_username
from domserver.queries.accounts import has_admin
from domserver.queries.contests import ContestView, list_contests
from domserver.queries.teams import own_team
from domserver.web.context import (
    done,
    form_field,
    local_address,
    requested_contest,
    required_field,
)
from judgehost.contract import values

blueprint = Blueprint("accounts", __name__)

MAX_NAME_LENGTH = 100


@blueprint.get("/")
@allow(Access.EVERYONE)
def home() -> ResponseReturnValue:
    """Goes straight to the contest, where only one can be meant."""
    listed = list_contests(audience())
    meant = [it for it in listed if own_team(it, audience())] or listed
    if audience().role and not audience().is_jury:
        meant = [it for it in meant if not it.state.ended] or meant
    if len(meant) == 1 and (audience().role or (has_admin() and not _is_open(meant[0]))):
        return redirect(url_for("scoreboard.contest_home", contest_id=meant[0].id))
    return contests()


@blueprint.get("/contests")
@allow(Access.EVERYONE)
def contests() -> str:
    listed = list_contests(audience())
    return render_template(
        "contests.html",
        contests=listed,
        joinable=[it for it in listed if _is_open(it) and not own_team(it, audience())],
        has_admin=bool(audience().is_admin or has_admin()),
    )


@blueprint.route("/login", methods=["GET", "POST"])
@allow(Access.EVERYONE)
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return _login_page()
    response = Response(status=303, headers={"Location": local_address()})
    try:
        if "by_address" in request.form:
            log_in_by_address()
        elif not log_in(
            request.form.get("username", ""), request.form.get("password", ""), response
        ):
            raise ForbiddenError("Wrong username or password.")
    except RefusedError as error:
        return _login_page(error), error.status, {"Retry-After": "1"} if error.status == 429 else {}
    return response


def _login_page(error: RefusedError | None = None) -> str:
    joinable = list(filter(_is_open, list_contests(PUBLIC)))
    return render_template("login.html", error=error, seated=team_at_address(), joinable=joinable)


@blueprint.post("/logout")
@allow(Access.EVERYONE)
def logout() -> ResponseReturnValue:
    log_out()
    return redirect(url_for("accounts.home"), 303)


@blueprint.route("/contests/<contest_id>/register", methods=["GET", "POST"])
@allow(Access.EVERYONE)
def register(contest_id: str) -> ResponseReturnValue:
    contest = requested_contest()
    if not _is_open(contest):
        raise NotFoundError("The contest is not open for registration.")
    if own_team(contest, audience()):
        return redirect(url_for("scoreboard.contest_home", contest_id=contest_id), 303)
    if request.method != "POST":
        return render_template("register.html", contest=contest)
    try:
        password_checker().registrations.use(request.remote_addr)
        if team_key := audience().team_id:
            roster.register_again(contest.key, team_key, audience().username)
        else:
            _register(contest)
    except RefusedError as error:
        return render_template("register.html", contest=contest, error=error), error.status
    return done("Your team is registered.", "scoreboard.contest_home")


def _register(contest: ContestView) -> None:
    team = {"name": required_field("name", _name), "organization": form_field("school", _name)}
    username = required_field("username", parse_username)
    password = parse_password(request.form.get("password", ""))
    if password != request.form.get("again"):
        raise RefusedError("The two passwords differ.")
    start_session(roster.register(contest.key, team, username, password_checker().hash(password)))


def _name(written: str) -> str:
    name = " ".join(values.text(written).split())
    if (
        len(name) > MAX_NAME_LENGTH
        or not name.replace("\u200c", "").replace("\u200d", "").isprintable()
    ):
        raise ValueError(f"expected up to {MAX_NAME_LENGTH} printable characters")
    return name


def _is_open(contest: ContestView) -> bool:
    may_join = audience().role is None or audience().team_id is not None
    return may_join and contest.options.self_registration and not contest.state.ended

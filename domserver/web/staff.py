"""The server's accounts, for admins."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from domserver.actions import accounts as actions
from domserver.actions.roster import add_team_account
from domserver.auth.credentials import password_checker
from domserver.auth.guards import Access, allow, audience
from domserver.auth.hashing import new_password, parse_password
from domserver.auth.sessions import start_session
from domserver.formats.roster import parse_address, parse_username
from domserver.queries.accounts import get_account, search_accounts
from domserver.storage.models.accounts import Role
from domserver.web.context import (
    done,
    form_field,
    origin_contest,
    requested_contest,
    required_field,
    show_refusals_on,
)
from judgehost.contract import values

blueprint = Blueprint("staff", __name__)

_STAFF_ROLES = {
    Role.JURY: "Jury: runs the contest",
    Role.ADMIN: "Admin: also sets it up",
    Role.BALLOONS: "Balloon runner",
    Role.PRINTING: "Printing staff",
    Role.READER: "API reader: sees what the jury sees",
}
_role = values.one_of(*Role)


@blueprint.get("/accounts")
@allow(Access.ADMINS)
def accounts() -> str:
    found = search_accounts(
        request.args.get("q", "").strip(),
        request.args.get("only", type=Role),
        request.args.get("page", 1, int),
    )
    return render_template(
        "accounts.html", contest=origin_contest(), page=found, roles=_STAFF_ROLES.items()
    )


@blueprint.get("/accounts/<int(max=2147483647):key>")
@allow(Access.ADMINS)
def account(key: int, password: str | None = None) -> str:
    return render_template(
        "account.html",
        contest=origin_contest(),
        account=get_account(key),
        roles=_STAFF_ROLES.items(),
        password=password,
    )


def _same_page() -> str:
    key = (request.view_args or {}).get("key")
    return accounts() if key is None else account(key)


show_refusals_on(blueprint, _same_page, Access.ADMINS)


@blueprint.post("/accounts")
@allow(Access.ADMINS)
def add() -> str:
    """The password is in this answer alone: a redirect would put it in a cookie."""
    username, role = required_field("username", parse_username), required_field("role", _role)
    password = new_password()
    name = form_field("name", values.text)
    actions.add_account(username, role, password_checker().hash(password), name)
    return account(get_account(username).key, password)


@blueprint.post("/contests/<contest_id>/jury/teams/id/<team_id>/accounts")
@allow(Access.ADMINS)
def add_to_team(contest_id: str, team_id: str) -> str:
    username, password = required_field("username", parse_username), new_password()
    add_team_account(requested_contest().key, team_id, username, password_checker().hash(password))
    return account(get_account(username).key, password)


@blueprint.post("/accounts/<int(max=2147483647):key>")
@allow(Access.ADMINS)
def edit(key: int) -> ResponseReturnValue:
    found = get_account(key)
    actions.edit_account(
        found.username,
        name=form_field("name", values.text),
        role=found.role if found.role is Role.TEAM else required_field("role", _role),
        address=form_field("address", parse_address),
    )
    return done(f"Saved {found.username}.", ".accounts", contest=request.args.get("contest"))


@blueprint.post("/accounts/<int(max=2147483647):key>/password")
@allow(Access.ADMINS)
def replace_password(key: int) -> ResponseReturnValue:
    found, chosen = get_account(key), required_field("choice", values.one_of("made", "typed"))
    is_typed = chosen == "typed"
    password = parse_password(request.form.get("password", "")) if is_typed else new_password()
    session_key = actions.set_password(found.username, password_checker().hash(password))
    if key == audience().account_id:
        start_session(session_key)
    if not is_typed:
        return account(key, password)
    message = f"{found.username} has the new password."
    return done(message, ".accounts", contest=request.args.get("contest"))


@blueprint.post("/accounts/<int(max=2147483647):key>/remove")
@allow(Access.ADMINS)
def remove(key: int) -> ResponseReturnValue:
    found = get_account(key)
    actions.remove_account(found.username)
    if key == audience().account_id:
        return redirect(url_for("accounts.home"), 303)
    return done(f"Removed {found.username}.", ".accounts", contest=request.args.get("contest"))

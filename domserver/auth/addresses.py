"""Tells a team by its computer's address, and errs on the side of asking for the password."""

from typing import NamedTuple

from flask import current_app, request
from sqlalchemy import select

from domserver.formats.roster import parse_address
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.contests import Contest
from domserver.storage.models.teams import Participation

_PROXY_HEADERS = (
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
    "Forwarded",
    "Via",
)


class Seated(NamedTuple):
    team_name: str
    session_key: str


def has_unannounced_proxy() -> bool:
    """Whether this request came through a proxy that `trusted_proxies` does not know of."""
    if current_app.extensions["settings"].trusted_proxies:
        return False
    # No browser speaks HTTP/1.0, but a proxy that adds no header often does.
    is_relayed = request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    return is_relayed or any(name in request.headers for name in _PROXY_HEADERS)


def is_of_a_computer(address: str) -> bool:
    """Loopback is the server itself, and so any proxy or tunnel on it."""
    return not (address == "::1" or address.startswith("127."))


def own_address() -> str | None:
    """The browser's, or None if it may be that of something in between."""
    proxies = current_app.extensions["settings"].trusted_proxies
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    if has_unannounced_proxy() or len(list(filter(str.strip, forwarded))) < proxies:
        return None
    try:
        address = parse_address(request.remote_addr)
    except ValueError:
        return None
    connection = request.environ.get("gunicorn.socket")
    is_server = connection is not None and connection.getsockname()[0] == request.remote_addr
    return address if is_of_a_computer(address) and not is_server else None


def team_at_address() -> Seated | None:
    if not (address := own_address()):
        return None
    rows = db.session.execute(
        select(Account.team_id, Account.session_key, Participation.name)
        .add_columns(Contest.options, Contest.finalized)
        .join(Participation, Participation.team_id == Account.team_id)
        .join(Contest, Contest.id == Participation.contest_id)
        .where(Account.address == address, Account.role == Role.TEAM)
        .order_by(Account.id)
    )
    allowed = [row for row in rows if row.options.login_by_address and not row.finalized]
    if len({row.team_id for row in allowed}) != 1:
        return None
    return Seated(allowed[0].name, allowed[0].session_key)

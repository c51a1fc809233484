"""Denies by default: a route that does not name its audience is refused."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar, cast

from flask import Flask, current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from domserver import clock
from domserver.auth.audience import PUBLIC, Audience
from domserver.auth.credentials import check_password, judgehost_with_token
from domserver.auth.sessions import session_audience
from domserver.errors import ForbiddenError
from domserver.storage.base import release_connection
from domserver.storage.models.accounts import Role

View = TypeVar("View", bound=Callable[..., Any])

MAX_BODY_BYTES = 4 << 20
# For those who may submit: the answers to an output-only problem, in base64.
MAX_UPLOAD_BYTES = 48 << 20


class Access(Enum):
    """The roles that pass. None stands for someone who has not logged in."""

    EVERYONE = (None, *Role)
    ACCOUNTS = tuple(Role)
    TEAMS = (Role.TEAM,)
    SUBMITTERS = (Role.TEAM, Role.ADMIN)
    JURY = (Role.JURY, Role.ADMIN)
    ADMINS = (Role.ADMIN,)
    READERS = (Role.READER, Role.JURY, Role.ADMIN)
    BALLOON_RUNNERS = (Role.BALLOONS, Role.JURY, Role.ADMIN)
    PRINT_STAFF = (Role.PRINTING, Role.JURY, Role.ADMIN)
    JUDGEHOSTS = ()


def allow(access: Access) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.access = access  # type: ignore[attr-defined]
        return view

    return mark


def takes_upload(max_bytes: int) -> Callable[[View], View]:
    """For a form with large files, which go to disk and not to memory."""

    def mark(view: View) -> View:
        view.max_upload_bytes = max_bytes  # type: ignore[attr-defined]
        return view

    return mark


def access_of(app: Flask, endpoint: str) -> Access | None:
    if _is_static(endpoint):
        return Access.EVERYONE
    return getattr(app.view_functions[endpoint], "access", None)


def audience() -> Audience:
    return cast(Audience, g.get("audience", PUBLIC))


def judgehost_id() -> int:
    return cast(int, g.judgehost_id)


def received_at() -> int:
    """When the request's last byte arrived."""
    return cast(int, g.received_at)


def is_api_request() -> bool:
    return f"{request.path}/".startswith("/api/")


def guard() -> None:
    if request.endpoint is None:
        g.audience = PUBLIC if is_api_request() else session_audience()
        return
    if _is_static(request.endpoint):
        return
    access = access_of(current_app, request.endpoint)
    if access is None:
        raise ForbiddenError("This address names no audience.")
    if access is Access.JUDGEHOSTS:
        g.judgehost_id = _authenticate_judgehost()
        return
    if limit := getattr(current_app.view_functions[request.endpoint], "max_upload_bytes", None):
        _admit(access)
        release_connection()
        request.max_content_length = limit
        return
    is_large = (
        access in (Access.TEAMS, Access.SUBMITTERS)
        and (request.content_length or 0) > MAX_BODY_BYTES
    )
    if is_large:
        _admit(access)
        release_connection()
        request.max_content_length = MAX_UPLOAD_BYTES
    _receive_body()
    if not is_large:
        _admit(access)


def _admit(access: Access) -> None:
    g.audience = _basic_audience() if is_api_request() else session_audience()
    if audience().role not in access.value:
        if audience().role is None:
            raise _challenge("Log in first.")
        raise ForbiddenError(f"This is not for accounts with the role {audience().role}.")


def _is_static(endpoint: str) -> bool:
    return endpoint.rpartition(".")[2] == "static"


def _receive_body() -> None:
    """Before any work, so that a slow upload holds no database connection and gains no time."""
    if request.method not in ("GET", "HEAD") and len(request.get_data()) < (
        request.content_length or 0
    ):
        raise BadRequest("The upload was cut short. Nothing was stored.")
    g.received_at = clock.now()


def _basic_audience() -> Audience:
    """The API takes no cookies, so it needs no CSRF token."""
    if "Authorization" not in request.headers:
        return PUBLIC
    # A browser resends Basic credentials by itself, even with another site's form.
    if request.method not in ("GET", "HEAD") and request.origin not in (
        None,
        request.root_url[:-1],
    ):
        raise ForbiddenError("A page of another site cannot write through the API.")
    given = request.authorization
    if given is None or given.type != "basic":
        raise _challenge("The API takes HTTP Basic authentication.")
    found = check_password(given.username or "", given.password or "", request.remote_addr or "")
    if found is None:
        raise _challenge("Wrong username or password.")
    return Audience.of(found)


def _challenge(message: str) -> Unauthorized:
    basic = WWWAuthenticate("basic", {"realm": "Juryroom", "charset": "UTF-8"})
    return Unauthorized(message, www_authenticate=basic)


def _authenticate_judgehost() -> int:
    given = request.authorization
    found = judgehost_with_token(given.token) if given and given.token else None
    if found is None:
        raise Unauthorized(
            "The token is unknown or revoked. `domserver judgehosts add NAME` makes one.",
            www_authenticate=WWWAuthenticate("bearer"),
        )
    return found

"""Logging in with a browser."""

import secrets
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Request, Response, current_app, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from itsdangerous import BadData, URLSafeSerializer

from domserver.auth import lookup
from domserver.auth.addresses import team_at_address
from domserver.auth.audience import PUBLIC, Audience
from domserver.auth.credentials import check_password, login_of
from domserver.errors import ForbiddenError
from domserver.storage.models.accounts import Role

# Marks a browser that has given an account's password before. Its attempts are throttled apart
# from its address's, so that a guesser behind the same NAT cannot even delay it.
_DEVICE_COOKIE = "juryroom_device"
_DEVICE_LIFETIME_S = 90 * 24 * 3600
_RECHECK_SIGNATURE_S = 3600
_BETWEEN_LOGINS_S = 0.003
_MAX_PACED_S = 10  # so that a flood builds no endless queue


class _Cookies(SecureCookieSessionInterface):
    """Checks a cookie's signature once, and not with each of its requests."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._content_of = lru_cache(maxsize=100_000)(self._verify)

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if not (cookie := request.cookies.get(self.get_cookie_name(app))):
            return self.session_class()
        try:
            content = self._content_of(cookie, int(time.time()) // _RECHECK_SIGNATURE_S)
        except BadData:
            return self.session_class()
        if "_flashes" in content:  # the one value that is changed in place
            content = content | {"_flashes": list(content["_flashes"])}
        return self.session_class(content)

    def _verify(self, cookie: str, _period: int) -> Any:
        serializer = self.get_signing_serializer(self._app)
        assert serializer
        return serializer.loads(cookie, int(self._app.permanent_session_lifetime.total_seconds()))

    def get_cookie_secure(self, app: Flask) -> bool:
        """A session that began over HTTPS is never sent without it."""
        return request.is_secure


def _pacing_logins(application: WSGIApplication) -> WSGIApplication:
    """A hall's logins come in one instant. Spaced out, they leave room for other requests."""
    free_at = 0.0

    def paced(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        nonlocal free_at
        if environ["PATH_INFO"] == "/login" and free_at < (now := time.monotonic()) + _MAX_PACED_S:
            turn = max(free_at, now)
            free_at = turn + _BETWEEN_LOGINS_S
            time.sleep(turn - now)
        return application(environ, start_response)

    return paced


def init_sessions(app: Flask) -> None:
    app.wsgi_app = _pacing_logins(app.wsgi_app)  # type: ignore[method-assign,assignment]
    app.session_interface = _Cookies(app)
    app.config.update(SESSION_COOKIE_NAME="juryroom", SESSION_COOKIE_SAMESITE="Lax")


def session_audience() -> Audience:
    if not (key := session.get("account")):
        return PUBLIC
    if "by_address" in session:  # it lasts only while the address would log it in again
        seated = team_at_address()
        if not seated or seated.session_key != key:
            return PUBLIC
    return Audience.of(lookup.with_session(key))


def start_session(session_key: str) -> None:
    session.clear()
    session["account"] = session_key


def log_in(username: str, password: str, response: Response) -> bool:
    signer = URLSafeSerializer(current_app.config["SECRET_KEY"], salt="device")
    try:
        login, device = signer.loads(request.cookies.get(_DEVICE_COOKIE, ""))
    except BadData:
        login = device = None
    known = login == login_of(username)
    found = check_password(username, password, device if known else request.remote_addr or "")
    if found is None:
        return False
    if found.role is Role.READER:
        raise ForbiddenError("This account is for the Contest API, and cannot log in to the pages.")
    start_session(found.session_key)
    response.set_cookie(
        _DEVICE_COOKIE,
        signer.dumps([login_of(username), secrets.token_hex(8)]),
        max_age=_DEVICE_LIFETIME_S,
        path=request.path,
        httponly=True,
        secure=request.is_secure,
        samesite="Strict",
    )
    return True


def log_in_by_address() -> None:
    if not (seated := team_at_address()):
        raise ForbiddenError("This computer is no team's own. Log in with your password.")
    start_session(seated.session_key)
    session["by_address"] = True


def log_out() -> None:
    session.clear()

"""Logging in with a browser."""

import secrets

import flask_login
from flask import Flask, Response, current_app, request, session
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import BadData, URLSafeSerializer

from domserver.auth.audience import PUBLIC, Audience
from domserver.auth.credentials import account_with_session, check_password, login_of
from domserver.storage.models.accounts import Account

# Marks a browser that has given an account's password before. Its attempts are throttled apart
# from its address's, so that a guesser behind the same NAT cannot even delay it.
_DEVICE_COOKIE = "juryroom_device"
_DEVICE_LIFETIME_S = 90 * 24 * 3600


class _User(flask_login.UserMixin):  # type: ignore[misc]
    def __init__(self, account: Account) -> None:
        self.id = account.session_key
        self.audience = Audience.of(account)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """A session that began over HTTPS is never sent without it."""
        return request.is_secure


def init_sessions(app: Flask) -> None:
    app.session_interface = _Cookies()
    app.config.update(SESSION_COOKIE_NAME="juryroom", SESSION_COOKIE_SAMESITE="Lax")
    manager = flask_login.LoginManager(app, add_context_processor=False)
    manager.session_protection = None
    manager.user_loader(lambda key: (account := account_with_session(key)) and _User(account))


def session_audience() -> Audience:
    return getattr(flask_login.current_user, "audience", PUBLIC)


def log_in(username: str, password: str, response: Response) -> bool:
    signer = URLSafeSerializer(current_app.config["SECRET_KEY"], salt="device")
    try:
        login, device = signer.loads(request.cookies.get(_DEVICE_COOKIE, ""))
    except BadData:
        login = device = None
    known = login == login_of(username)
    account = check_password(username, password, device if known else request.remote_addr or "")
    if account is None:
        return False
    session.clear()
    flask_login.login_user(_User(account))
    response.set_cookie(
        _DEVICE_COOKIE,
        signer.dumps([account.login, secrets.token_hex(8)]),
        max_age=_DEVICE_LIFETIME_S,
        path=request.path,
        httponly=True,
        secure=request.is_secure,
        samesite="Strict",
    )
    return True


def log_out() -> None:
    session.clear()

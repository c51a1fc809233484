"""The application factory."""

import errno

from flask import Flask, Response, request
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from domserver import api, web
from domserver.auth import guards
from domserver.auth.credentials import PasswordChecker
from domserver.auth.sessions import init_sessions
from domserver.config import Settings
from domserver.errors import CannotRunError, NotFoundError, RefusedError
from domserver.live.hub import Hub
from domserver.runtime import Runtime
from domserver.storage import events
from domserver.storage.store import open_store

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_OUTAGES = (OperationalError, PoolTimeoutError, CannotRunError, OSError)
_DISK_FULL = {errno.ENOSPC, errno.EDQUOT, "SQLITE_FULL", "53100"}  # the last is PostgreSQL's


def create_app(settings: Settings, runtime: Runtime | None = None) -> Flask:
    """Whoever serves the application also starts and stops `app.extensions["hub"]`."""
    runtime = runtime or Runtime()
    app = Flask("domserver", static_folder="web/static", template_folder="web/templates")
    app.config.update(
        MAX_CONTENT_LENGTH=guards.MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=guards.MAX_BODY_BYTES
    )
    app.url_map.strict_slashes = False
    open_store(app, settings, runtime.offload)
    init_sessions(app)
    app.extensions["passwords"] = PasswordChecker(runtime.offload)
    app.extensions["hub"] = Hub(app, runtime)

    app.before_request(guards.guard)
    app.before_request(_refuse_nul)
    app.after_request(_add_headers)
    for kind in (RefusedError, HTTPException, *_OUTAGES):
        app.register_error_handler(kind, lambda error: _explain(app, error))
    app.add_url_rule("/healthz", view_func=healthz)
    web.register(app)
    api.register(app)

    if proxies := settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=proxies)  # type: ignore[method-assign]
    return app


@guards.allow(guards.Access.EVERYONE)
def healthz() -> Response:
    events.last_id()
    return Response("ok\n", mimetype="text/plain")


def _refuse_nul() -> None:
    """No name holds one, and PostgreSQL cannot even compare it."""
    if "\0" in request.path or b"%00" in request.query_string or b"\0" in request.query_string:
        raise NotFoundError("There is nothing at this address.")


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def _explain(app: Flask, error: Exception) -> Response:
    headers: dict[str, str] = {}
    if isinstance(error, RefusedError):
        status, message, headers = error.status, str(error), dict(error.headers)
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    else:
        where = {"endpoint": request.endpoint, "address": request.remote_addr}
        app.logger.error("%s failed: %s", request.endpoint, _cause(error), extra=where)
        status, message = 503, _outage(error)
    if status == 413:
        message = f"The request is larger than {(request.max_content_length or 0) >> 20} MiB."
    if status in (429, 503):
        headers.setdefault("Retry-After", "2")
    show = api.error_response if guards.is_api_request() else web.error_response
    response = show(status, message)
    if response.status_code == status:
        response.headers.update(headers)
    return response


def _cause(error: Exception) -> BaseException:
    """The driver's error, since SQLAlchemy's quotes the statement with its values."""
    return (isinstance(error, OperationalError) and error.orig) or error


def _outage(error: Exception) -> str:
    codes = {getattr(_cause(error), it, None) for it in ("errno", "sqlite_errorname", "pgcode")}
    if codes & _DISK_FULL:
        return "The server's disk is full, so nothing was stored. Tell the jury, and try again."
    part = "files" if isinstance(error, OSError | CannotRunError) else "database"
    return f"The server cannot use its {part} just now. Try again."

"""The pages."""

from flask import Flask, Response, current_app, render_template, request, url_for
from flask_bootstrap import Bootstrap5
from flask_wtf.csrf import CSRFError, CSRFProtect

from domserver.auth.guards import is_api_request
from domserver.discovery import declared_in
from domserver.errors import RefusedError
from domserver.web import formatting


def register(app: Flask) -> None:
    app.config.update(
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,  # a problem's page stays open for a whole contest
        WTF_CSRF_SSL_STRICT=False,
    )
    Bootstrap5(app)
    CSRFProtect(app)
    app.before_request(_check_csrf_token)
    formatting.register(app)
    app.jinja_env.globals["zip"] = zip
    for blueprint in declared_in(__name__, "blueprint"):
        app.register_blueprint(blueprint)


def _check_csrf_token() -> None:
    if request.endpoint and not is_api_request():
        try:
            current_app.extensions["csrf"].protect()
        except CSRFError:
            raise RefusedError(
                "This form is from an earlier login or from another site, so nothing was done. "
                "Go back, copy what you typed, and reload the page."
            ) from None


def error_response(status: int, message: str) -> Response:
    if status == 401:
        if request.method == "GET":
            return Response(status=302, headers=_to_login(request.full_path.rstrip("?")))
        status, message = 403, "You are logged out, so nothing was done. Log in, and try again."
    return Response(render_template("error.html", status=status, message=message), status)


def _to_login(destination: str) -> dict[str, str]:
    return {"Location": url_for("accounts.login", next=destination)}

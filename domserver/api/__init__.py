"""The JSON APIs: the Contest API, and the one for judgehosts."""

from typing import Any

from flask import Flask, Response

from domserver.api import judgehost
from domserver.api.responses import ROOT, ROOTS, json_response
from domserver.discovery import declared_in
from judgehost.contract.messages import API_PATH


def register(app: Flask) -> None:
    for blueprint in declared_in(__name__, "blueprint"):
        prefix = API_PATH if blueprint is judgehost.blueprint else "/api"
        app.register_blueprint(blueprint, url_prefix=prefix)
    inner = app.wsgi_app

    def with_one_root(environ: dict[str, Any], start_response: Any) -> Any:
        """The same routes serve every root, and ask `ROOT` which one was used."""
        path = environ.get("PATH_INFO", "")
        for root in ROOTS:
            if f"{path}/".startswith(f"{root}/"):
                environ |= {ROOT: root, "PATH_INFO": f"/api{path.removeprefix(root)}"}
                break
        return inner(environ, start_response)

    app.wsgi_app = with_one_root  # type: ignore[method-assign]


def error_response(status: int, message: str) -> Response:
    return json_response({"code": status, "message": message}, status)

"""The JSON APIs: the Contest API, and the one for judgehosts."""

from flask import Flask, Response

from domserver.api import judgehost
from domserver.api.contest import routes, submitting
from domserver.api.responses import json_response
from judgehost.contract.messages import API_PATH


def register(app: Flask) -> None:
    app.register_blueprint(judgehost.blueprint, url_prefix=API_PATH)
    for blueprint in (routes.blueprint, submitting.blueprint):
        app.register_blueprint(blueprint, url_prefix="/api")
        app.register_blueprint(blueprint, url_prefix="/api/v4", name=f"{blueprint.name}_v4")


def error_response(status: int, message: str) -> Response:
    return json_response({"code": status, "message": message}, status)

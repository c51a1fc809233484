"""JSON in and out."""

from typing import Any

import msgspec
from flask import Response, request

from domserver.errors import RefusedError


def json_response(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, mimetype="application/json")


def json_body(kind: Any) -> Any:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RefusedError(f"The request's JSON is not as expected: {error}") from None

"""JSON in and out."""

from typing import Any

import msgspec
from flask import Response, request

from domserver.errors import RefusedError

# The Contest API's addresses, with the version at each. The first that matches counts.
ROOTS = {"/api/2026-01": "2026-01", "/api/v4": "2023-06", "/api": "2023-06"}
ROOT = "juryroom.api_root"  # in the WSGI environment


def json_response(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, mimetype="application/json")


def json_body(kind: Any) -> Any:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RefusedError(f"The request's JSON is not as expected: {error}") from None


def created(content: Any, path: str) -> Response:
    """`path` leads from the API's root to the new object."""
    response = json_response(content, 201)
    response.location = f"{request.root_url[:-1]}{request.environ[ROOT]}/{path}"
    return response

"""JSON in and out."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import msgspec
from flask import Response, request, stream_with_context

from domserver.errors import RefusedError
from domserver.storage.base import release_connection

# The Contest API's addresses, with the version at each. The first that matches counts.
ROOTS = {"/api/2026-01": "2026-01", "/api/v4": "2023-06", "/api": "2023-06"}
ROOT = "juryroom.api_root"  # in the WSGI environment


def json_response(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, mimetype="application/json")


def json_pages(pages: Iterator[Sequence[Any]]) -> Response:
    """One array. A long one is sent as it is made, with turns for other requests in between."""
    first = list(islice(pages, 2))
    if len(first) < 2:
        return json_response(first[0] if first else [])

    def parts() -> Iterator[bytes]:
        separator = b""
        release_connection()
        yield b"["
        for page in chain(first, pages):
            release_connection()  # a client that stalls must hold no connection
            if page:
                yield separator + msgspec.json.encode(page)[1:-1]
                separator = b","
            time.sleep(0)
        release_connection()
        yield b"]"

    return Response(stream_with_context(parts()), mimetype="application/json")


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

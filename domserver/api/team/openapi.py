"""Describes the JSON API, from its routes and the types of their bodies."""

import re
from collections.abc import Callable
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from flask import Blueprint, Response, request

from domserver.api.responses import json_response
from domserver.api.team.messages import Error
from domserver.auth.guards import Access, allow

blueprint = Blueprint("team_api", __name__)

View = Callable[..., Response]


class _Operation(NamedTuple):
    view: View
    method: str
    path: str
    access: Access
    answer: Any
    body: Any
    query: dict[str, dict[str, Any]]


_operations: list[_Operation] = []


def operation(
    path: str, access: Access, answer: Any, body: Any = None, **query: dict[str, Any]
) -> Callable[[View], View]:
    """Adds a route, and its description. One with a body is a POST that answers 202."""

    def add(view: View) -> View:
        method = "post" if body else "get"
        _operations.append(_Operation(view, method, path, access, answer, body, query))
        blueprint.add_url_rule(path, view_func=allow(access)(view), methods=[method])
        return view

    return add


@blueprint.get("/openapi.json")
@allow(Access.EVERYONE)
def document() -> Response:
    kinds = [Error, *(kind for it in _operations for kind in (it.answer, it.body) if kind)]
    schemas, components = msgspec.json.schema_components(
        kinds, ref_template="#/components/schemas/{name}"
    )
    contents = {
        kind: {"application/json": {"schema": schema}}
        for kind, schema in zip(kinds, schemas, strict=True)
    }
    paths: dict[str, dict[str, Any]] = {}
    for it in _operations:
        path = it.path.replace("<", "{").replace(">", "}")
        paths.setdefault(path, {})[it.method] = _described(it, contents)
    basic = {"basic": {"type": "http", "scheme": "basic"}}
    return json_response(
        {
            "openapi": "3.1.0",
            "info": {"title": "Juryroom's API for teams", "version": version("juryroom")},
            "servers": [{"url": f"{request.script_root}/api"}],
            "paths": paths,
            "components": {"schemas": components, "securitySchemes": basic},
        }
    )


def _described(it: _Operation, contents: dict[Any, Any]) -> dict[str, Any]:
    success, *refusals = (202, 409, 413) if it.body else (200,)
    statuses = (success, *sorted((400, 401, 403, 404, 429, 503, *refusals)))
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"<(\w+)>", it.path)
    ]
    in_query = [{"name": name, "in": "query", "schema": its} for name, its in it.query.items()]
    return {
        "operationId": it.view.__name__,
        "summary": it.view.__doc__,
        "security": [{"basic": []}, *([{}] if it.access is Access.EVERYONE else [])],
        "parameters": in_path + in_query,
        **({"requestBody": {"required": True, "content": contents[it.body]}} if it.body else {}),
        "responses": {
            str(status): {
                "description": HTTPStatus(status).phrase,
                "content": contents[it.answer if status == success else Error],
            }
            for status in statuses
        },
    }

"""What most requests start from."""

from collections.abc import Callable
from typing import TypeVar

from flask import request

from domserver.auth.guards import audience
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView, get_contest

T = TypeVar("T")


def requested_contest() -> ContestView:
    return get_contest((request.view_args or {})["contest_id"], audience())


def form_field(name: str, parse: Callable[[str], T]) -> T | None:
    written = request.form.get(name, "").strip()
    try:
        return parse(written) if written else None
    except ValueError as error:
        raise RefusedError(f"{name.replace('_', ' ').capitalize()}: {error}.") from None


def required_field(name: str, parse: Callable[[str], T]) -> T:
    if (value := form_field(name, parse)) is None:
        raise RefusedError(f"The {name} is missing.")
    return value

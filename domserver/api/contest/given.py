"""The checks that the Contest API's writes share."""

from collections.abc import Callable
from typing import TypeVar

from domserver.auth.guards import audience
from domserver.errors import ConflictError, ForbiddenError, RefusedError
from domserver.formats.listings import identifier
from domserver.formats.times import parse_instant

T = TypeVar("T")


def parsed(name: str, parse: Callable[[str], T], written: str) -> T:
    try:
        return parse(written)
    except ValueError as error:
        raise RefusedError(f"{name}: {error}") from None


def require_id(in_body: str | None, in_address: str | None) -> None:
    if in_address is None:
        if in_body is not None:
            raise RefusedError(
                "Leave `$.id` out, as the server gives it. To give one yourself, use PUT."
            )
    elif in_body is None:
        raise RefusedError("The id is missing.")
    elif parsed("id", identifier, in_body) != in_address:
        raise ConflictError(f"The id {in_body!r} is not that of the address.")


def given_time(written: str | None) -> int | None:
    if written is not None and not audience().is_admin:
        raise ForbiddenError("Only an admin may give the time.")
    return None if written is None else parsed("time", parse_instant, written)

"""Every write. An action is one function and one transaction, which logs its own events."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from domserver.auth.actors import current_actor
from domserver.storage.memory import look_again
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction

P = ParamSpec("P")
T = TypeVar("T")


def action(function: Callable[Concatenate[Transaction, P], T]) -> Callable[P, T]:
    """The function may run on another request's thread, so it must not read `flask.request`."""

    @wraps(function)
    def commit(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return current_store().writer.write(
                lambda tx: function(tx, *args, **kwargs), current_actor()
            )
        finally:
            look_again()

    return commit

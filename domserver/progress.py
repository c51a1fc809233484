"""How long work reports its progress."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

# Wraps one step: its results as they come, their number, and what to call the step.
Progress = Callable[[Iterator[Any], int, str], Iterable[Any]]


def silently(results: Iterator[Any], _total: int, _title: str) -> Iterable[Any]:
    return results

"""What a readiness check finds, and where it is mended."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

_MAX_NAMED = 8


class Level(StrEnum):
    FAULT = "fault"  # the contest cannot go well like this
    WARNING = "warning"
    OK = "ok"


class Fix(NamedTuple):
    command: str | None = None
    page: str | None = None  # an endpoint, which is given the contest's id too
    values: Mapping[str, str] = {}


class Finding(NamedTuple):
    level: Level
    text: str
    fix: Fix = Fix()


def fault(text: str, fix: Fix) -> Finding:
    return Finding(Level.FAULT, text, fix)


def warning(text: str, fix: Fix) -> Finding:
    return Finding(Level.WARNING, text, fix)


def named(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MAX_NAMED
    return ", ".join(listed[:_MAX_NAMED]) + f" and {more:,} more" * (more > 0)

"""Instants and spans as the Contest API and contest packages spell them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from domserver.clock import HOUR, MINUTE, SECOND
from judgehost.contract import values

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
# Names of summer time that mean only one thing, and are not zones themselves.
_OFFSETS = {"CEST": "+02", "EDT": "-04", "MDT": "-06", "PDT": "-07"}

MAX_SPAN = 99_999 * HOUR


def parse_instant(value: Any, local: bool = False) -> int:
    """With `local`, a time without a zone is in this machine's."""
    written = values.text(value)
    expected = f"expected a time such as 2030-05-17T10:00:00+02:00, not {written!r}"
    found = re.fullmatch(r"(.*?\d:\d[\d:.,]*) ?(?:([Zz]|[+-][\d:]+)|([A-Za-z][\w/+-]+))?", written)
    try:
        if not found:
            raise ValueError(expected)
        offset = found[2] or _OFFSETS.get(found[3], "")
        moment = datetime.fromisoformat(f"{found[1]}{offset}".upper())
        if found[3] and not offset:
            moment = moment.replace(tzinfo=ZoneInfo(found[3]))
        is_twofold = moment.timestamp() != moment.replace(fold=1).timestamp()
    except (ValueError, ZoneInfoNotFoundError, OSError, OverflowError):
        raise ValueError(expected) from None
    if moment.tzinfo is None and not local:
        raise ValueError(f"{written!r} has no time zone. Add one, such as +02:00 or Europe/Berlin")
    if is_twofold:
        raise ValueError(f"the clocks change at {written!r}. Give an offset, such as +02:00")
    if not 1971 <= moment.year < 2900:
        raise ValueError(expected)
    return (moment.astimezone(UTC) - _EPOCH) // _MILLISECOND


def parse_span(value: Any) -> int:
    found = re.fullmatch(r"(\d{1,5}):([0-5]\d):([0-5]\d)(?:\.(\d{1,3}))?", values.text(value))
    if not found:
        raise ValueError(f"expected hours:minutes:seconds, such as 5:00:00, not {value!r}")
    hours, minutes, seconds, fraction = found.groups("")
    return int(hours) * HOUR + int(minutes) * MINUTE + int(seconds + fraction.ljust(3, "0"))


def to_datetime(instant: int) -> datetime:
    return _EPOCH + instant * _MILLISECOND


def format_instant(instant: int) -> str:
    return to_datetime(instant).isoformat(timespec="milliseconds")


def format_span(span: int, fraction: bool = True) -> str:
    size = abs(span)
    whole = f"{'-' * (span < 0)}{size // HOUR}:{size // MINUTE % 60:02}:{size // SECOND % 60:02}"
    return f"{whole}.{size % SECOND:03}" if fraction else whole

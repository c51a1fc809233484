"""Instants and spans as the Contest API and contest packages spell them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from domserver.clock import HOUR, MINUTE, SECOND
from judgehost.contract import values

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def parse_instant(value: Any) -> int:
    written = values.text(value)
    expected = f"expected a time such as 2030-05-17T10:00:00+02:00, not {written!r}"
    found = re.fullmatch(r"(.*?\d:\d[\d:.,]*) ?(?:([Zz]|[+-][\d:]+)|([A-Za-z][\w/-]+))?", written)
    try:
        if not found:
            raise ValueError(expected)
        moment = datetime.fromisoformat(f"{found[1]}{found[2] or ''}".upper())
        if found[3]:
            moment = moment.replace(tzinfo=ZoneInfo(found[3]))
    except (ValueError, ZoneInfoNotFoundError, OSError):
        raise ValueError(expected) from None
    if moment.tzinfo is None:
        raise ValueError(f"{written!r} has no time zone. Add one, such as +02:00 or Europe/Berlin")
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise ValueError(f"the clocks change at {written!r}. Give an offset, such as +02:00")
    if not 1971 <= moment.year < 2900:
        raise ValueError(expected)
    return (moment - _EPOCH) // _MILLISECOND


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

"""Parsers for single values in a package's files. Each raises ValueError with the reason."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar

Choice = TypeVar("Choice", bound=str)

MAX_TEXT_LENGTH = 1000
MAX_SCORE = 1e12
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def verbatim(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text")
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"is longer than {MAX_TEXT_LENGTH} characters")
    if _UNSTORABLE.search(value):
        raise ValueError("holds a character that is not text")
    return value


def text(value: Any) -> str:
    return verbatim(value).strip()


def translated_text(value: Any) -> str:
    """Text, or a map from language to text, of which English is preferred."""
    if isinstance(value, dict) and value:
        value = value.get("en") or next(iter(value.values()))
    return text(value)


def words(value: Any) -> tuple[str, ...]:
    return tuple(map(text, value)) if isinstance(value, list) else tuple(text(value).split())


def boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "1", "false", "no", "0"):
        raise ValueError(f"expected true or false, not {value!r}")
    return word in ("true", "yes", "1")


def number(low: float, high: float, unit: str) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        try:
            if low <= (parsed := float(text(value))) <= high:
                return parsed
        except ValueError:
            pass
        raise ValueError(f"expected a number{unit} from {low:g} to {high:g}, not {value!r}")

    return parse


def whole_number(low: int, high: int, unit: str = "") -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not (parsed := number(low, high, unit)(value)).is_integer():
            raise ValueError(f"expected a whole number{unit}, not {value!r}")
        return int(parsed)

    return parse


def decimal(low: float, high: float) -> Callable[[Any], Decimal]:
    """Exact to a double's precision, so 0.1 stays 0.1."""
    return lambda value: Decimal(repr(number(low, high, "")(value)).removesuffix(".0"))


def one_of(*choices: Choice) -> Callable[[Any], Choice]:
    def parse(value: Any) -> Choice:
        for choice in choices:
            if text(value).lower() == choice.lower():
                return choice
        raise ValueError(f"expected one of {', '.join(choices)}, not {value!r}")

    return parse


def mapping(value: Any) -> dict[str, Any]:
    """With its keys as they were written."""
    if not isinstance(value, dict):
        raise ValueError("expected keys with values")
    return value


def file_name(value: Any) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name := text(value), re.ASCII):
        raise ValueError(f"expected a plain file name, not {value!r}")
    return name


points = decimal(0, MAX_SCORE)
mebibytes = whole_number(1, 1 << 19, " of MiB")
seconds = number(0.001, 3600, " of seconds")

"""The default validator's arguments."""

import re
from collections.abc import Sequence

from msgspec import Struct

# The package format's grammar. Python's float() would also take "inf", "nan" and "1_0".
NUMBER = re.compile(rb"[+-]?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")

_TOLERANCES = {
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
    "float_tolerance": ("absolute", "relative"),
}


class ValidatorFlags(Struct, frozen=True, kw_only=True):
    case_sensitive: bool = False
    space_change_sensitive: bool = False
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None


def parse_validator_flags(args: Sequence[str]) -> ValidatorFlags:
    """Raises ValueError, naming the flag at fault."""
    switches: set[str] = set()
    tolerances: dict[str, float] = {}
    words = iter(args)
    for flag in words:
        if flag in ("case_sensitive", "space_change_sensitive"):
            switches.add(flag)
        elif flag in _TOLERANCES:
            value = next(words, "")
            if not NUMBER.fullmatch(value.encode()) or float(value) < 0:
                raise ValueError(f"{flag} needs a number of 0 or more after it, not {value!r}")
            for kind in _TOLERANCES[flag]:
                if kind in tolerances:
                    raise ValueError(f"{flag} sets the {kind} tolerance a second time")
                tolerances[kind] = float(value)
        else:
            raise ValueError(f"the default validator has no flag {flag!r}")
    return ValidatorFlags(
        case_sensitive="case_sensitive" in switches,
        space_change_sensitive="space_change_sensitive" in switches,
        absolute_tolerance=tolerances.get("absolute"),
        relative_tolerance=tolerances.get("relative"),
    )

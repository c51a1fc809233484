"""Stands in for a token that is too long to hold, keeping its identity and its value."""

import hashlib
import re
from dataclasses import dataclass

from judgehost.contract.validator_flags import NUMBER

_PARTS = re.compile(rb"[0-9]+|[^0-9]")
_LONGEST_SHAPE = len(b"-0.0e-0")
_SIGNIFICANT_DIGITS = 800  # more than can matter to a double


@dataclass
class _Digits:
    count: int = 0
    leading_zeros: int = 0
    significant: bytes = b""

    def extend(self, digits: bytes) -> None:
        self.count += len(digits)
        if not self.significant:
            self.leading_zeros = self.count - len(digits := digits.lstrip(b"0"))
        self.significant += digits[: _SIGNIFICANT_DIGITS - len(self.significant)]


class LongToken:
    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._shape = b""  # the token, with a 0 for each run of digits
        self._mantissa, self._exponent = _Digits(), _Digits()
        self._digits_before_point = 0

    def extend(self, piece: bytes) -> None:
        self._hash.update(piece)
        for match in _PARTS.finditer(piece):
            part = match[0]
            if len(self._shape) > _LONGEST_SHAPE:
                return
            if not part.isdigit():
                self._shape += part
                continue
            self._shape = self._shape.removesuffix(b"0") + b"0"
            if b"e" in self._shape.lower():
                self._exponent.extend(part)
            else:
                self._mantissa.extend(part)
                self._digits_before_point += 0 if b"." in self._shape else len(part)

    def short_form(self) -> bytes:
        """A number of the same value. For other tokens, and infinite numbers, a digest."""
        if NUMBER.fullmatch(self._shape):
            exponent = int(self._exponent.significant[:30] or b"0")
            exponent *= -1 if b"e-" in self._shape.lower() else 1
            exponent += self._digits_before_point - self._mantissa.leading_zeros
            sign = b"-" if self._shape.startswith(b"-") else b""
            number = b"%s0.%s0e%d" % (sign, self._mantissa.significant, exponent)
            if abs(float(number)) != float("inf"):
                return number
        # No real token can equal this: none has a tab.
        return b"(long\ttoken\t%s)" % self._hash.hexdigest().encode()

"""A team's code, laid out on pages."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rich.cells import chop_cells

from domserver.errors import RefusedError

COLUMNS, LINES = 96, 68
MAX_PAGES = 20
MAX_BYTES = 128 << 10
_MAX_NAME_LENGTH = 100


class Listing(NamedTuple):
    filename: str
    text: str
    pages: int


class Line(NamedTuple):
    number: int | None  # None where a long line goes on
    text: str


def read_listing(filename: str, content: bytes) -> Listing:
    if len(content) > MAX_BYTES:
        raise RefusedError(f"That is larger than {MAX_BYTES >> 10} KiB, and too long to print.")
    if b"\0" in content or content.startswith(b"%PDF-"):
        raise RefusedError("Only plain text can be printed. Save it as UTF-8, if it is text.")
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace")).rstrip()
    if not text:
        raise RefusedError("There is nothing to print.")
    count = len(list(islice(_lines(text), MAX_PAGES * LINES + 1)))
    if count > MAX_PAGES * LINES:
        raise RefusedError(f"That is longer than {MAX_PAGES} pages of {LINES} lines.")
    name = "".join(filter(str.isprintable, filename))[-_MAX_NAME_LENGTH:]
    return Listing(name or "Unnamed", text, -(-count // LINES))


def pages_of(text: str) -> list[list[Line]]:
    lines = list(_lines(text))
    return [lines[start : start + LINES] for start in range(0, len(lines), LINES)]


def _lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.split("\n"), 1):
        first, *rest = chop_cells(line.expandtabs(4).rstrip(), COLUMNS) or [""]
        yield Line(number, first)
        yield from (Line(None, piece) for piece in rest)

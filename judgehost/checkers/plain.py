"""Exact comparison, and CMS's white diff. Like the default validator, they hold only blocks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from judgehost.checkers.default import BLOCK_BYTES, compare_bytes
from judgehost.checkers.places import Mismatch, count_before, start_of_line

_ALL_SPACES = bytes.maketrans(b"\t\v\f\r", b"    ")
_SPACES = re.compile(rb"  +")


def exact_difference(answer: BinaryIO, output: BinaryIO) -> Mismatch | None:
    found = compare_bytes(_blocks(answer), _blocks(output))
    return found and Mismatch(found.message, found.at, found.at)


def white_difference(answer: BinaryIO, output: BinaryIO) -> Mismatch | None:
    """Line by line. The amount of space within a line, and blank lines at the end, are ignored."""
    if not (found := compare_bytes(_tidy_lines(answer), _tidy_lines(output))):
        return None
    line = count_before(_tidy_lines(answer), b"\n", found.at)
    return Mismatch(found.message, start_of_line(answer, line), start_of_line(output, line))


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, BLOCK_BYTES), b"")


def _tidy_lines(file: BinaryIO) -> Iterator[bytes]:
    # Whitespace is held back until a token follows it.
    line_ends, has_space, is_first = 0, False, True
    for block in _blocks(file):
        tidy = _SPACES.sub(b" ", block.translate(_ALL_SPACES))
        tidy = tidy.replace(b" \n", b"\n").replace(b"\n ", b"\n")
        tokens = tidy.strip()
        before, _, after = tidy.partition(tokens) if tokens else (tidy, b"", b"")
        line_ends += before.count(b"\n")
        if not tokens:
            has_space = True
            continue
        if not line_ends and (has_space or before) and not is_first:
            yield b" "
        for done in range(0, line_ends, BLOCK_BYTES):
            yield b"\n" * min(BLOCK_BYTES, line_ends - done)
        yield tokens
        line_ends, has_space, is_first = after.count(b"\n"), bool(after), False

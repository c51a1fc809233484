"""The package format's default validator. It holds a few blocks in memory, whatever the files."""

import math
import operator
from collections.abc import Iterator
from functools import partial
from itertools import compress
from typing import BinaryIO

import msgspec
import numpy as np

from judgehost.checkers.long_tokens import LongToken
from judgehost.contract.text import printable
from judgehost.contract.validator_flags import NUMBER, ValidatorFlags

BLOCK_BYTES = 64 << 10

_WHITESPACE = b" \t\n\v\f\r"
_SAME = bytes(range(256))
_ALL_SPACES = bytes.maketrans(_WHITESPACE, b" " * len(_WHITESPACE))
_ONLY_WHITESPACE = bytes(byte if byte in _WHITESPACE else ord("x") for byte in range(256))
_SHOWN_BYTES = 40
_decode_floats = msgspec.json.Decoder(list[float]).decode

Blocks = Iterator[bytes]  # none is empty


def find_difference(answer: BinaryIO, output: BinaryIO, flags: ValidatorFlags) -> str | None:
    """Says how the output is wrong, or returns None if it is right."""
    start = _skip_identical(answer, output)
    if start is None:
        return None

    def both(table: bytes) -> tuple[Blocks, Blocks]:
        return _blocks(answer, start, table), _blocks(output, start, table)

    same, all_spaces = _SAME, _ALL_SPACES
    if not flags.case_sensitive:
        same, all_spaces = same.lower(), all_spaces.lower()
    if flags.absolute_tolerance is None and flags.relative_tolerance is None:
        if flags.space_change_sensitive:
            return compare_bytes(*both(same))
        return compare_bytes(*map(_tokens, both(all_spaces)))
    expected, found = (_whole_tokens(_tokens(blocks)) for blocks in both(all_spaces))
    difference = _compare_numerically(expected, found, flags)
    if difference is None and flags.space_change_sensitive:
        expected, found = (_squeeze(blocks, b"x", b"") for blocks in both(_ONLY_WHITESPACE))
        return compare_bytes(expected, found) and "The whitespace differs from the answer's."
    return difference


def _skip_identical(answer: BinaryIO, output: BinaryIO) -> int | None:
    """Where a token starts, up to which the files are the same. None if they are so throughout."""
    start = offset = 0
    while (block := answer.read(BLOCK_BYTES)) == output.read(BLOCK_BYTES):
        if not block:
            return None
        if after_space := max(block.rfind(b" "), block.rfind(b"\n")) + 1:
            start = offset + after_space
        offset += len(block)
    return start


def _blocks(file: BinaryIO, start: int, table: bytes) -> Blocks:
    file.seek(start)
    for block in iter(partial(file.read, BLOCK_BYTES), b""):
        yield block.translate(table)


def _squeeze(blocks: Blocks, byte: bytes, previous: bytes) -> Blocks:
    """Shortens each run of `byte` to one."""
    for block in blocks:
        values = np.frombuffer(block, np.uint8)
        repeated = values == ord(byte)
        repeated[1:] &= repeated[:-1]
        repeated[0] &= previous == byte
        previous = block[-1:]
        if squeezed := values[~repeated].tobytes() if repeated.any() else block:
            yield squeezed


def _tokens(blocks: Blocks) -> Blocks:
    """The tokens, each followed by one space."""
    block = b" "
    for block in _squeeze(blocks, b" ", b" "):
        yield block
    if not block.endswith(b" "):
        yield b" "


def _whole_tokens(blocks: Blocks) -> Blocks:
    """The same, in blocks that end where a token does."""
    unfinished = b""
    for block in blocks:
        block = unfinished + block
        # Any later token of the block is shorter than a block, and so not long.
        if len(block.partition(b" ")[0]) > BLOCK_BYTES:
            token = LongToken()
            while b" " not in block:
                token.extend(block)
                block = next(blocks)
            end, _, rest = block.partition(b" ")
            token.extend(end)
            block = b"%s %s" % (token.short_form(), rest)
        cut = block.rfind(b" ") + 1
        unfinished = block[cut:]
        if cut:
            yield block[:cut]


def compare_bytes(answer: Blocks, output: Blocks) -> str | None:
    expected = found = b""
    while True:
        expected, found = expected or next(answer, b""), found or next(output, b"")
        size = min(len(expected), len(found))
        if size == 0:
            return _mismatch(expected, found) if expected or found else None
        if expected[:size] != found[:size]:
            at = next(index for index in range(size) if expected[index] != found[index])
            at = max(at - _SHOWN_BYTES // 2, expected.rfind(b" ", 0, at) + 1)
            return _mismatch(expected[at:], found[at:])
        expected, found = expected[size:], found[size:]


def _compare_numerically(answer: Blocks, output: Blocks, flags: ValidatorFlags) -> str | None:
    expected = found = b""
    while True:
        expected, found = expected or next(answer, b""), found or next(output, b"")
        if not expected or not found:
            return _mismatch(expected, found) if expected or found else None
        ends = [np.flatnonzero(np.frombuffer(it, np.uint8) == ord(" ")) for it in (expected, found)]
        last = min(map(len, ends)) - 1
        wanted, given = expected[: ends[0][last]], found[: ends[1][last]]
        if difference := _compare_as_many_tokens(wanted, given, flags):
            return difference
        expected, found = expected[len(wanted) + 1 :], found[len(given) + 1 :]


def _compare_as_many_tokens(expected: bytes, found: bytes, flags: ValidatorFlags) -> str | None:
    if expected == found or _all_plainly_close(expected, found, flags):
        return None
    # Words among the numbers are mostly identical, and without them the fast path may apply.
    wanted, given = expected.split(b" "), found.split(b" ")
    differs = list(map(operator.ne, wanted, given))
    wanted, given = list(compress(wanted, differs)), list(compress(given, differs))
    if _all_plainly_close(b" ".join(wanted), b" ".join(given), flags):
        return None
    wrong = (pair for pair in zip(wanted, given, strict=True) if not _is_close(*pair, flags))
    return next((_mismatch(*pair) for pair in wrong), None)


def _all_plainly_close(expected: bytes, found: bytes, flags: ValidatorFlags) -> bool:
    """The fast path. Every number of JSON's is one of the format's, and JSON parsers are quick."""
    if b"," in expected or b"," in found:
        return False
    try:
        wanted, given = (
            np.fromiter(_decode_floats(b"[%s]" % text.replace(b" ", b",")), float)
            for text in (expected, found)
        )
    except msgspec.DecodeError:
        return False
    with np.errstate(all="ignore"):
        relative = (flags.relative_tolerance or 0) * np.abs(wanted)
        error = np.abs(given - wanted)
        close = error <= np.maximum(relative, flags.absolute_tolerance or 0)
        return bool(close.all() and np.isfinite(error).all())


def _is_close(expected: bytes, found: bytes, flags: ValidatorFlags) -> bool:
    if not (NUMBER.fullmatch(expected) and NUMBER.fullmatch(found)):
        return False
    wanted, given = float(expected), float(found)
    allowed = max((flags.relative_tolerance or 0) * abs(wanted), flags.absolute_tolerance or 0)
    return math.isfinite(wanted) and math.isfinite(given) and abs(given - wanted) <= allowed


def _mismatch(expected: bytes, found: bytes) -> str:
    def show(text: bytes) -> str:
        return repr(printable(text[:_SHOWN_BYTES]).rstrip(" ")) if text else "the end of the output"

    return f"Expected {show(expected)}, but found {show(found)}."

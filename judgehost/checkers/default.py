"""The package format's default validator. It holds a few blocks in memory, whatever the files."""

import math
import operator
from collections.abc import Iterator
from functools import partial
from itertools import compress
from typing import BinaryIO, NamedTuple

import msgspec
import numpy as np

from judgehost.checkers.long_tokens import LongToken
from judgehost.checkers.places import Mismatch, count_before, start_of_token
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


class Found(NamedTuple):
    message: str
    at: int  # how many of the compared bytes, or tokens, agree


def find_difference(answer: BinaryIO, output: BinaryIO, flags: ValidatorFlags) -> Mismatch | None:
    """Says how the output is wrong, or returns None if it is right."""
    start = _skip_identical(answer, output)
    if start is None:
        return None

    def both(table: bytes) -> tuple[Blocks, Blocks]:
        return _blocks(answer, start, table), _blocks(output, start, table)

    def at_token(message: str, index: int) -> Mismatch:
        return Mismatch(message, *(start + start_of_token(it, index) for it in both(_ALL_SPACES)))

    same, all_spaces = _SAME, _ALL_SPACES
    if not flags.case_sensitive:
        same, all_spaces = same.lower(), all_spaces.lower()
    if flags.absolute_tolerance is None and flags.relative_tolerance is None:
        if flags.space_change_sensitive:
            found = compare_bytes(*both(same))
            return found and Mismatch(found.message, start + found.at, start + found.at)
        found = compare_bytes(*map(_tokens, both(all_spaces)))
        tokens = _tokens(_blocks(answer, start, all_spaces))
        return found and at_token(found.message, count_before(tokens, b" ", found.at))
    expected, given = (_whole_tokens(_tokens(blocks)) for blocks in both(all_spaces))
    if found := _compare_numerically(expected, given, flags):
        return at_token(*found)
    if flags.space_change_sensitive:
        expected, given = (_squeeze(blocks, b"x", b"") for blocks in both(_ONLY_WHITESPACE))
        if found := compare_bytes(expected, given):
            shape = _squeeze(_blocks(answer, start, _ONLY_WHITESPACE), b"x", b"")
            index = count_before(shape, b"x", found.at)
            return at_token("The whitespace differs from the answer's.", max(index - 1, 0))
    return None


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


def compare_bytes(answer: Blocks, output: Blocks) -> Found | None:
    expected = found = b""
    done = 0
    while True:
        expected, found = expected or next(answer, b""), found or next(output, b"")
        size = min(len(expected), len(found))
        if size == 0:
            return Found(_mismatch(expected, found), done) if expected or found else None
        if expected[:size] != found[:size]:
            at = next(index for index in range(size) if expected[index] != found[index])
            shown = max(at - _SHOWN_BYTES // 2, expected.rfind(b" ", 0, at) + 1)
            return Found(_mismatch(expected[shown:], found[shown:]), done + at)
        expected, found, done = expected[size:], found[size:], done + size


def _compare_numerically(answer: Blocks, output: Blocks, flags: ValidatorFlags) -> Found | None:
    expected = found = b""
    done = 0
    while True:
        expected, found = expected or next(answer, b""), found or next(output, b"")
        if not expected or not found:
            return Found(_mismatch(expected, found), done) if expected or found else None
        ends = [np.flatnonzero(np.frombuffer(it, np.uint8) == ord(" ")) for it in (expected, found)]
        last = min(map(len, ends)) - 1
        wanted, given = expected[: ends[0][last]], found[: ends[1][last]]
        if wrong := _compare_as_many_tokens(wanted, given, flags):
            return wrong._replace(at=done + wrong.at)
        expected, found = expected[len(wanted) + 1 :], found[len(given) + 1 :]
        done += last + 1


def _compare_as_many_tokens(expected: bytes, found: bytes, flags: ValidatorFlags) -> Found | None:
    if expected == found or _all_plainly_close(expected, found, flags):
        return None
    # Words among the numbers are mostly identical, and without them the fast path may apply.
    wanted, given = expected.split(b" "), found.split(b" ")
    differs = list(map(operator.ne, wanted, given))
    expected, found = (b" ".join(compress(it, differs)) for it in (wanted, given))
    if _all_plainly_close(expected, found, flags):
        return None
    places = compress(range(len(differs)), differs)
    wrong = (at for at in places if not _is_close(wanted[at], given[at], flags))
    return next((Found(_mismatch(wanted[at], given[at]), at) for at in wrong), None)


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

"""Finds a mismatch in its files, and quotes them there. Only a failed test pays for this."""

from collections.abc import Iterable
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np

from judgehost.contract.messages import Difference, Excerpt
from judgehost.contract.text import printable

_BLOCK_BYTES = 64 << 10
_CONTEXT_LINES = 3
_CONTEXT_BYTES = 400


class Mismatch(NamedTuple):
    message: str
    in_answer: int  # offsets in the files
    in_output: int

    def quoted(self, answer: BinaryIO, output: BinaryIO) -> Difference:
        return Difference(_quote(output, self.in_output), _quote(answer, self.in_answer))


def count_before(blocks: Iterable[bytes], byte: bytes, offset: int) -> int:
    count = 0
    for block in blocks:
        count += block.count(byte, 0, offset)
        if (offset := offset - len(block)) <= 0:
            break
    return count


def start_of_token(blocks: Iterable[bytes], index: int) -> int:
    """In blocks whose only whitespace is the space. Their end, if they have too few."""
    offset, after_space = 0, True
    for block in blocks:
        is_space = np.frombuffer(block, np.uint8) == ord(" ")
        starts = np.flatnonzero(~is_space & np.concatenate(([after_space], is_space[:-1])))
        if index < len(starts):
            return offset + int(starts[index])
        index, offset, after_space = index - len(starts), offset + len(block), is_space[-1]
    return offset


def start_of_line(file: BinaryIO, index: int) -> int:
    offset = 0
    for block in _from_the_start(file) if index else ():
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        if index <= len(ends):
            return offset + int(ends[index - 1]) + 1
        index, offset = index - len(ends), offset + len(block)
    return offset


def _from_the_start(file: BinaryIO) -> Iterable[bytes]:
    file.seek(0)
    return iter(partial(file.read, _BLOCK_BYTES), b"")


def _quote(file: BinaryIO, offset: int) -> Excerpt:
    line = count_before(_from_the_start(file), b"\n", offset) + 1
    start = file.seek(max(offset - _CONTEXT_BYTES, 0))
    before = file.read(offset - start).split(b"\n")
    after = file.read(_CONTEXT_BYTES).split(b"\n")
    kept = _CONTEXT_LINES + 1
    return Excerpt(
        line,
        "…" * bool(start and len(before) <= kept) + printable(b"\n".join(before[-kept:])),
        printable(b"\n".join(after[:kept])) + "…" * bool(len(after) <= kept and file.read(1)),
    )

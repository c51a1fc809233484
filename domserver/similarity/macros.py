"""Expands the macros that a C or C++ source defines, so that a parser sees the code they stand for.

Every line keeps its number.
"""

import re
from collections.abc import Iterator

MAX_DEPTH = 40
MAX_GROWTH = 20  # bytes handled, for each byte of the source

_PIECE = re.compile(
    rb"""//[^\n]* | /\*.*?(?:\*/|\Z)
    | \#[ \t]*(?:define|undef|ifn?def)\b(?:\\\n|/\*.*?(?:\*/|\Z)|[^\n])*
    | "(?:\\.|[^"\\\n])*"? | \d[\w'.]* | '(?:\\.|[^'\\\n])*'? | \w+ | \s+ | .""",
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(rb"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_NESTING = {b"(": 1, b")": -1}


class _TooLargeError(Exception):
    pass


def expand_macros(source: bytes) -> bytes:
    """A source whose macros grow without bounds stays as it is."""
    if b"define" not in source:
        return source
    pieces = _PIECE.findall(source)
    try:
        return b"".join(_Expander(MAX_GROWTH * len(source)).expand(pieces, frozenset()))
    except _TooLargeError:
        return source


class _Expander:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.macros: dict[bytes, tuple[list[bytes] | None, list[bytes]]] = {}

    def expand(self, pieces: list[bytes], active: frozenset[bytes]) -> Iterator[bytes]:
        self._spend(sum(map(len, pieces)))
        if len(active) > MAX_DEPTH:
            raise _TooLargeError
        at = 0
        while at < len(pieces):
            piece, end = pieces[at], at + 1
            if piece in self.macros and piece not in active:
                self._spend(len(self.macros[piece][1]))
                body, end = self._substituted(pieces, at)
                yield from (b" ", *self.expand(body, active | {piece}), b" ")
                yield b"\n" * sum(it.count(b"\n") for it in pieces[at:end])
            elif piece[0] == ord("#") and (found := _DEFINITION.match(piece)):
                self._define(*found.groups())
                yield b"\n" * piece.count(b"\n")
            else:
                yield piece
            at = end

    def _spend(self, size: int) -> None:
        self.budget -= size
        if self.budget < 0:
            raise _TooLargeError

    def _define(self, name: bytes, parameters: bytes | None, body: bytes) -> None:
        names = None
        if parameters is not None:
            names = [it.strip(b". \t") or b"__VA_ARGS__" for it in parameters.split(b",")]
        pieces = _PIECE.findall(body.replace(b"\\\n", b" ").replace(b"#", b" "))
        self.macros[name] = names, list(map(_on_one_line, pieces))

    def _substituted(self, pieces: list[bytes], at: int) -> tuple[list[bytes], int]:
        """The body of the macro at `at` with its arguments in place, and where its use ends."""
        parameters, body = self.macros[pieces[at]]
        if parameters is None:
            return body, at + 1
        arguments: list[list[bytes]] = [[]]
        depth = 0
        for end in range(at + 1, len(pieces)):
            self._spend(len(pieces[end]))
            piece = _on_one_line(pieces[end])
            if not depth and piece not in (b"(", b" "):
                break
            depth += _NESTING.get(piece, 0)
            if piece == b")" and not depth:
                named = dict(zip(parameters, arguments, strict=False))
                parts = [named.get(it, [it]) for it in body]
                self._spend(sum(map(len, parts)))
                return [it for part in parts for it in part], end + 1
            if piece == b"," and depth == 1 and len(arguments) < len(parameters):
                arguments.append([])
            elif depth > (piece == b"("):
                arguments[-1].append(piece)
        return [pieces[at]], at + 1


def _on_one_line(piece: bytes) -> bytes:
    is_blank = piece.isspace() or piece.startswith((b"//", b"/*"))
    return b" " if is_blank else piece.replace(b"\n", b" ")

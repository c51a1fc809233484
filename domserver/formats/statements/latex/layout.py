"""The flat run of pieces that the interpreter makes, and its assembly into paragraphs."""

import re
from collections.abc import Iterable
from html import unescape
from itertools import groupby
from typing import Literal, NamedTuple

Kind = Literal["inline", "block", "paragraph", "line", "item", "cell", "rule", "span", "align"]
Style = frozenset[str]  # the start tags, without brackets, that enclose a piece of text

_TAG = re.compile(r"<[^>]*>")
_LOOSE_BREAKS = re.compile(r"\A(?:\s|<br>)+|(?<!\s)(?<!<br>)(?:\s|<br>)++\Z")


class Piece(NamedTuple):
    """Content, or a mark that the enclosing list or table acts on."""

    kind: Kind
    html: str = ""
    style: Style = frozenset()
    numbers: tuple[int, int] = (1, 1)  # a span's columns and rows; a rule's first and last column


def split(pieces: Iterable[Piece], kind: Kind) -> list[list[Piece]]:
    """Cuts before each piece of that kind."""
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.kind == kind:
            parts.append([])
        parts[-1].append(piece)
    return parts


def blocks(pieces: list[Piece]) -> str:
    """As paragraphs and other blocks."""
    parts = []
    alignment = ""
    for is_break, group in groupby(pieces, lambda piece: piece.kind in ("block", "paragraph")):
        run = list(group)
        if is_break:
            parts += [piece.html for piece in run if piece.html]
            continue
        alignment = next((piece.html for piece in run if piece.kind == "align"), alignment)
        if text := _line(run):
            parts.append(f'<p class="{alignment}">{text}</p>')
    return "\n".join(parts)


def compact(pieces: list[Piece]) -> str:
    """Like `blocks`, but a lone paragraph is left bare."""
    parts = [part for part in split(pieces, "paragraph") if _line(part)]
    if len(parts) > 1 or any(piece.kind == "block" for piece in pieces):
        return blocks(pieces)
    return _line(pieces)


def plain(pieces: list[Piece]) -> str:
    return unescape(_TAG.sub("", "".join(map(_content, pieces))))


def _content(piece: Piece) -> str:
    if piece.kind in ("inline", "block"):
        return piece.html
    return {"line": "<br>", "paragraph": " "}.get(piece.kind, "")


def _line(pieces: list[Piece]) -> str:
    parts = []
    for style, run in groupby(pieces, lambda piece: piece.style):
        html = "".join(map(_content, run))
        for tag in sorted(style) if html.strip() else ():
            html = f"<{tag}>{html}</{tag.split()[0]}>"
        parts.append(html)
    return _LOOSE_BREAKS.sub("", "".join(parts))

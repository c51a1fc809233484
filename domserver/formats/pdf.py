"""Draws a line of text in any script on a PDF's page."""

import io
import unicodedata
from enum import StrEnum
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import pymupdf_fonts  # type: ignore[import-untyped]
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas


class Face(StrEnum):
    REGULAR = "figo"  # FiraGO
    BOLD = "figbo"
    MONO = "cascadia"


MONO_WIDTH = 1200 / 2048  # of a character, at size 1

# PDF's standard fonts for Chinese, Japanese and Korean, which the viewer or printer supplies.
_EAST_ASIAN = {"gbk": "STSong-Light", "cp932": "HeiseiMin-W3", "cp949": "HYSMyeongJo-Medium"}
_MISSING = "\u25a1"
_RIGHT_TO_LEFT = ("R", "AL")


class _Script(NamedTuple):
    font: str
    name: str = ""  # of a script whose letters change with their neighbours
    right_to_left: bool = False


class _Run(NamedTuple):
    font: str
    text: str
    width: float  # at size 1


def draw_line(
    canvas: Canvas,
    x: float,
    y: float,
    text: str,
    size: float,
    face: Face = Face.REGULAR,
    max_width: float | None = None,
) -> float:
    """Returns the width. A line that is too long shrinks by up to a third, and is then cut."""
    runs = _runs(text, face)
    if max_width and _width(runs) * size > max_width:
        size = max(max_width / _width(runs), size * 2 / 3)
        while text and (excess := _width(runs) * size / max_width) > 1.001:
            text = text[: min(int(len(text) / excess), len(text) - 1)]
            runs = _runs(f"{text}…", face)
    for run in runs:
        canvas.setFont(run.font, size)
        canvas.drawString(x, y, run.text)
        x += run.width * size
    return _width(runs) * size


def line_width(text: str, size: float, face: Face = Face.REGULAR) -> float:
    return _width(_runs(text, face)) * size


def _width(runs: list[_Run]) -> float:
    return sum(run.width for run in runs)


def _runs(text: str, face: Face) -> list[_Run]:
    """From left to right."""
    if text.isascii() and text.isprintable():
        return [_run(_Script(_embedded(face).fontName), text)]
    letters = [_letter(it, face) for it in unicodedata.normalize("NFC", text)]
    for place in range(1, len(letters) - 1):
        if letters[place][1] == " " and letters[place - 1][0] == letters[place + 1][0]:
            letters[place] = (letters[place - 1][0], " ")
    runs = [
        _run(script, "".join(letter for _, letter in its))
        for script, its in groupby(letters, lambda it: it[0])
    ]
    first = next((script for script, letter in letters if letter.isalpha()), None)
    return runs[::-1] if first and first.right_to_left else runs


def _run(script: _Script, text: str) -> _Run:
    if script.name:
        text = ttfonts.shapeStr(text, script.font, 10, force=True)
        glyphs = text.__shapeData__  # type: ignore[attr-defined]
        return _Run(script.font, text, sum(glyph.x_advance for glyph in glyphs) / 1000)
    return _Run(script.font, text, pdfmetrics.stringWidth(text, script.font, 1))


@cache
def _letter(letter: str, face: Face) -> tuple[_Script, str]:
    name = unicodedata.name(letter, "").partition(" ")[0]
    if name in ("ARABIC", "HEBREW", "DEVANAGARI", "THAI") and _has(Face.REGULAR, letter):
        font = _embedded(Face.BOLD if face is Face.BOLD else Face.REGULAR).fontName
        return _Script(font, name, unicodedata.bidirectional(letter) in _RIGHT_TO_LEFT), letter
    if letter.isspace():
        letter = " "
    for candidate in (face, Face.REGULAR, Face.MONO):
        if letter.isprintable() and _has(candidate, letter):
            return _Script(_embedded(candidate).fontName), letter
    for encoding, font in _EAST_ASIAN.items():
        if letter.isprintable() and letter.encode(encoding, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(font))
            return _Script(font), letter
    return _Script(_embedded(Face.MONO).fontName), _MISSING


def _has(face: Face, letter: str) -> bool:
    return ord(letter) in _embedded(face).face.charToGlyph


@cache
def _embedded(face: Face) -> Any:
    font = ttfonts.TTFont(face.value, io.BytesIO(pymupdf_fonts.myfont(face.value)))
    pdfmetrics.registerFont(font)
    return font

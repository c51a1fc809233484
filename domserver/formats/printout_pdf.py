"""The PDF of a printout. Every page says whose it is, since pages get mixed at the printer."""

import io

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from domserver.formats.pdf import MONO_WIDTH, Face, draw_line, line_width
from domserver.formats.printouts import COLUMNS, pages_of

_SIZE, _LEADING = 8.5, 10.4
_LEFT, _RIGHT = 40.0, A4[0] - 36
_CODE_WIDTH = COLUMNS * MONO_WIDTH * _SIZE
_TOP = A4[1] - 52


def printout_pdf(text: str, *, seat: str, team: str, details: str) -> bytes:
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=A4)
    canvas.setTitle(f"{seat}: {team}")
    pages = pages_of(text)
    for number, lines in enumerate(pages, 1):
        _draw_header(canvas, seat, team, details, f"Page {number} of {len(pages)}")
        for row, line in enumerate(lines):
            y = _TOP - 38 - row * _LEADING
            canvas.setFillGray(0.45)
            draw_line(canvas, _LEFT, y, f"{line.number or '+':>4}", _SIZE, Face.MONO)
            canvas.setFillGray(0)
            draw_line(
                canvas, _RIGHT - _CODE_WIDTH - 8, y, line.text, _SIZE, Face.MONO, _CODE_WIDTH + 8
            )
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def _draw_header(canvas: Canvas, seat: str, team: str, details: str, page: str) -> None:
    width = _RIGHT - _LEFT
    taken = draw_line(canvas, _LEFT, _TOP, seat, 18, Face.BOLD, width / 2) + 14
    draw_line(canvas, _LEFT + taken, _TOP, team, 14, max_width=width - taken)
    draw_line(canvas, _LEFT, _TOP - 15, details, 9, max_width=width - 70)
    draw_line(canvas, _RIGHT - line_width(page, 9), _TOP - 15, page, 9)
    canvas.line(_LEFT, _TOP - 22, _RIGHT, _TOP - 22)

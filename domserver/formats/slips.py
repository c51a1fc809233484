"""Teams' passwords, as slips to cut apart or as a sheet for a mail merge."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from domserver.formats.sheets import write_xlsx

if TYPE_CHECKING:
    from reportlab.pdfgen.canvas import Canvas

# As wide as A4 and as high as Letter, so that it prints on both. In points.
_PAGE = (595, 792)
_MARGIN, _PADDING = 28, 14
_COLUMNS, _ROWS = 2, 5
_WIDTH, _HEIGHT = (_PAGE[0] - 2 * _MARGIN) / _COLUMNS, (_PAGE[1] - 2 * _MARGIN) / _ROWS


class Slip(NamedTuple):
    label: str
    team: str
    organization: str | None
    seat: str | None
    username: str
    password: str


def slips_file(extension: str, contest: str, address: str, slips: Sequence[Slip]) -> bytes:
    """`extension` is pdf or xlsx, and `address` where teams log in."""
    if extension == "xlsx":
        header = ["Label", "Team", "Organisation", "Seat", "Username", "Password"]
        return write_xlsx("Passwords", header, slips)
    from reportlab.pdfgen.canvas import Canvas

    content = io.BytesIO()
    canvas = Canvas(content, pagesize=_PAGE)
    canvas.setTitle("Passwords")
    for number, slip in enumerate(slips):
        row, column = divmod(number % (_COLUMNS * _ROWS), _COLUMNS)
        if number and not (row or column):
            canvas.showPage()
        canvas.saveState()
        canvas.translate(_MARGIN + column * _WIDTH, _PAGE[1] - _MARGIN - (row + 1) * _HEIGHT)
        _draw(canvas, contest, address, slip)
        canvas.restoreState()
    canvas.save()
    return content.getvalue()


def _draw(canvas: "Canvas", contest: str, address: str, slip: Slip) -> None:
    from domserver.formats.pdf import Face, draw_line

    def line(down: float, text: str, size: float, face: Face = Face.REGULAR, x: float = 0) -> None:
        room = _WIDTH - 2 * _PADDING - x
        draw_line(canvas, _PADDING + x, _HEIGHT - down, text, size, face, room)

    canvas.setStrokeGray(0.6)
    canvas.setLineWidth(0.5)
    canvas.setDash(3, 3)
    canvas.rect(0, 0, _WIDTH, _HEIGHT)
    line(42, slip.team, 14, Face.BOLD)
    line(57, slip.organization or "", 9.5)
    line(72, f"Team {slip.label}" + (f"  ·  Seat {slip.seat}" if slip.seat else ""), 9.5, Face.BOLD)
    line(96, slip.username, 13, Face.MONO, x=56)
    line(114, slip.password, 13, Face.MONO, x=56)
    canvas.setFillGray(0.35)
    line(22, contest, 8.5)
    line(96, "Username", 9)
    line(114, "Password", 9)
    line(133, address, 8.5)

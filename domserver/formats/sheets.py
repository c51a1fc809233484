"""CSV and xlsx files as rows of text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from judgehost.contract.documents import MAX_DOCUMENT_BYTES, DocumentError

MAX_ROWS = 1_100_000  # all that Excel has, since it also saves empty rows that have a format
MAX_COLUMNS = 200
MAX_UNPACKED_BYTES = 8 * MAX_DOCUMENT_BYTES
SEPARATORS = ",;\t|"
FORMULA_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)(\t|$)")

# A date stays one: it is what a spreadsheet made of a seat or name such as 3-1.
Row = list[str | datetime.date | datetime.time | datetime.timedelta]


def whole(key: str, cell: str) -> str:
    """Programs that take ids for numbers write 7 as 7.0."""
    is_id = key.endswith(("id", "ids")) and re.fullmatch(r"\d+\.0+", cell)
    return cell.partition(".")[0] if is_id else cell


def csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in _limited(reader):
        yield list(row[:MAX_COLUMNS])


def _limited(rows: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from islice(rows, MAX_ROWS)
        if next(rows, None) is not None:
            raise DocumentError(f"has more than {MAX_ROWS:,} rows")
    except csv.Error:
        raise DocumentError("has a quotation mark that is never closed, or a huge cell") from None


def xlsx_sheets(path: Path) -> dict[str, list[Row]]:
    """Those that are not hidden, by title. A formula gives its last result."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DocumentError(f"unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = load_workbook(file, read_only=True, data_only=True)
            sheets: list[Any] = [it for it in book.worksheets if it.sheet_state == "visible"]
            return {sheet.title: _rows_of(sheet) for sheet in sheets}
    except DocumentError:
        raise
    except Exception:  # openpyxl lets through whatever a broken part raises
        raise DocumentError("is not an xlsx file. Save it as xlsx or CSV") from None


def _rows_of(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs write wrong ones
    return [list(map(_text, row[:MAX_COLUMNS])) for row in _limited(iter(sheet.rows))]


def _text(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and value == int(value):
        zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value) if isinstance(value, float) else value


def write_xlsx(title: str, header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> bytes:
    """Every cell is text, so that no name runs as a formula and no id loses its zeros."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for number, name in enumerate(header, 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width, column.number_format = max(12, 2.5 * len(name)), "@"

    def cell(text: str, bold: bool = False) -> Cell:
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        made.data_type, made.number_format = "s", "@"
        if bold:
            made.font = Font(bold=True)
        return made

    sheet.append([cell(name, bold=True) for name in header])
    for row in rows:
        sheet.append([cell(text) if text else None for text in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()

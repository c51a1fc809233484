"""The tabular environment, with its alignments, rules and spanning cells."""

import re
from collections.abc import Iterator

from domserver.formats.statements.latex import layout
from domserver.formats.statements.latex.interpreter import Handler, Interpreter
from domserver.formats.statements.latex.layout import Piece
from domserver.formats.statements.latex.reader import Reader
from domserver.formats.statements.sanitise import words

_ALIGNMENTS = {"c": "align-center", "r": "align-right"}
_EVERY_COLUMN = (1, 1000)
_RULES_IN_A_ROW = 20  # each is checked against every cell


def _number(text: str) -> int:
    return int(text) if re.fullmatch(r"\s*[0-9]{1,3}\s*", text) else 1


def _columns(tex: Interpreter) -> list[str]:
    """Reads a specification such as `|l|*{3}{c}|`, and gives each column's classes."""
    reader = Reader(tex.reader.argument(), tex.folder, tex.budget)
    columns: list[set[str]] = []
    first: set[str] = set()
    while token := reader.next():
        if token.text == "|":
            (columns[-1] if columns else first).add("rule-right" if columns else "rule-left")
        elif token.text == "*":
            count, repeated = _number(reader.argument()), reader.argument()
            for _ in range(count):
                reader.push(repeated)
        elif token.text in "@!<>":
            reader.argument()
        elif token.kind == "character" and token.text.isalpha():
            columns.append({_ALIGNMENTS.get(token.text, "align-left"), *(() if columns else first)})
            if reader.match(r"\{"):
                reader.push("{")
                reader.argument()
    return [" ".join(sorted(classes)) for classes in columns]


def _tabular(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.skip("[" if name == "tabular" else "{[")
    columns = _columns(tex)
    rows = layout.split(tex.body(name), "line")
    last = [piece for piece in rows[-1] if piece.kind != "line"]
    closing_rules = []
    if not layout.compact(last) and all(piece.kind != "cell" for piece in last):
        closing_rules = _rules(rows.pop())
    spanned: dict[int, int] = {}
    html = []
    for index, row in enumerate(rows):
        cells = _cells(row, columns, closing_rules, len(rows) - index, spanned)
        html.append(f"<tr>{''.join(cells)}</tr>")
    return [Piece("block", f'<table class="ruled">{"".join(html)}</table>')]


def _rules(row: list[Piece]) -> list[tuple[int, int]]:
    return list({piece.numbers for piece in row if piece.kind == "rule"})[:_RULES_IN_A_ROW]


def _cells(
    row: list[Piece],
    columns: list[str],
    closing_rules: list[tuple[int, int]],
    rows_left: int,
    spanned: dict[int, int],
) -> Iterator[str]:
    """`spanned` counts, by column, the rows that a cell from above has yet to cover."""
    above = _rules(row)
    column = 1
    for cell in layout.split((piece for piece in row if piece.kind != "line"), "cell"):
        spans = [piece for piece in cell if piece.kind == "span"]
        width = max([1, *(span.numbers[0] for span in spans)])
        height = max([1, *(span.numbers[1] for span in spans)])
        classes = [span.html for span in spans if span.html] or columns[column - 1 : column]
        below = closing_rules if height >= rows_left else []
        for name, ranges in (("rule-above", above), ("rule-below", below)):
            if any(first <= column <= last for first, last in ranges):
                classes.append(name)
        content = layout.compact(cell)
        if spanned.get(column) and not content:
            spanned[column] -= 1
        else:
            spanned[column] = height - 1
            size = f' colspan="{width}" rowspan="{height}"' if spans else ""
            yield f'<td class="{" ".join(classes)}"{size}>{content}</td>'
        column += width


def _multicolumn(tex: Interpreter, name: str) -> list[Piece]:
    width, classes = _number(tex.reader.argument()), _columns(tex)
    return [Piece("span", "".join(classes[:1]), numbers=(width, 1)), *tex.argument()]


def _multirow(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.option()
    height = _number(tex.reader.argument())
    tex.reader.skip("[{[")
    return [Piece("span", numbers=(1, height)), *tex.argument()]


def _partial_rule(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.match(r"\([lr]*\)")
    first, _, last = tex.reader.argument().partition("-")
    return [Piece("rule", numbers=(_number(first), _number(last)))]


TABLE_ENVIRONMENTS: dict[str, Handler] = dict.fromkeys(words("tabular tabular* tabularx"), _tabular)
TABLE_COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(
        words("hline toprule midrule bottomrule"), lambda *_: [Piece("rule", numbers=_EVERY_COLUMN)]
    ),
    **dict.fromkeys(words("cline cmidrule"), _partial_rule),
    "multicolumn": _multicolumn,
    "multirow": _multirow,
}

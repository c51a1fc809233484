"""Collects a formula from the token stream, with macros expanded and equations numbered."""

import re
from dataclasses import dataclass, field

from domserver.formats.statements.formulas import formula_to_html
from domserver.formats.statements.latex import layout
from domserver.formats.statements.latex.interpreter import Handler, Interpreter
from domserver.formats.statements.latex.layout import Piece
from domserver.formats.statements.latex.reader import (
    AMPERSAND,
    CLOSE,
    DOLLAR,
    OPEN,
    PARAGRAPH,
    Token,
)
from domserver.formats.statements.sanitise import words

_BEGIN, _END = Token("command", "begin"), Token("command", "end")
_CLOSERS = {"$": DOLLAR, "(": Token("command", ")"), "[": Token("command", "]")}
_NUMBERED = words("equation align gather multline eqnarray flalign")
_TEXT_COMMANDS = {
    **dict.fromkeys(words("text textrm textnormal textsc textsf mbox hbox"), "text"),
    **dict.fromkeys(words("emph textit"), "textit"),
    "textbf": "textbf",
    "texttt": "texttt",
}
_LONGEST_TAG = 20


@dataclass
class _Row:
    cells: list[list[str]] = field(default_factory=lambda: [[]])
    labels: list[str] = field(default_factory=list)
    tag: str | None = None  # None takes the next number, and "" takes none


def _read_rows(tex: Interpreter, closer: Token) -> list[_Row]:
    rows = [_Row()]
    depth = 0
    while (token := tex.reader.next()) and token != PARAGRAPH:
        if token == closer and (depth <= 0 or closer != _END):
            return rows
        depth += (token in (OPEN, _BEGIN)) - (token in (CLOSE, _END))
        if depth == 0 and token == AMPERSAND:
            rows[-1].cells.append([])
        elif depth == 0 and token == Token("command", "\\"):
            tex.reader.match(r"\[-?[0-9.]+[a-z]{2}\]")
            rows.append(_Row())
        elif token.kind == "command":
            rows[-1].cells[-1].append(_command(tex, token, rows[-1]))
        else:
            rows[-1].cells[-1].append(token.text)
    tex.folder.warn(f"A formula is not closed: {''.join(rows[0].cells[0])}")
    tex.reader.push("\n\n")
    return rows


def _command(tex: Interpreter, token: Token, row: _Row) -> str:
    """What stands for the command in the formula that latex2mathml gets."""
    name = token.text
    if tex.macros.handle(name, tex.reader) or name in ("ensuremath", "xspace", "allowbreak"):
        return ""
    if name in _TEXT_COMMANDS:
        return _text(tex, _TEXT_COMMANDS[name], tex.reader.argument())
    if name in ("ref", "eqref"):
        return _text(tex, "text", rf"\{name}{{{tex.reader.argument()}}}")
    if name == "verb":
        return _literal("texttt", tex.reader.verbatim(tex.reader.match(r"\S")))
    if name in ("begin", "end"):
        return rf"\{name}{{{tex.reader.argument()}}}"
    if name == "label":
        row.labels.append(tex.reader.argument())
    elif name == "tag":
        tex.reader.star()
        row.tag = layout.plain(tex.argument())[:_LONGEST_TAG]
    elif name in ("nonumber", "notag"):
        row.tag = ""
    else:
        return token.source + " " * name.isspace()
    return ""


def _text(tex: Interpreter, command: str, source: str) -> str:
    """latex2mathml takes text literally, so accents, escapes and inner formulas are done here."""
    text, *rest = re.split(r"(?<!\\)\$", source, maxsplit=2)
    if rest:
        tex.reader.push(rf"{{{rest[0]}}}\{command}{{{''.join(rest[1:])}}}")
    style = frozenset({"code"} if command == "texttt" else ())
    return _literal(command, layout.plain(tex.render(text, style)))


def _literal(command: str, text: str) -> str:
    escaped = re.sub(r"[\\{}$&%]", lambda special: f"&#{ord(special[0])};", text)
    return rf"\{command}{{{escaped}}}" if text else "{}"


def _formula(tex: Interpreter, rows: list[_Row], displayed: bool, numbered: bool) -> list[Piece]:
    filled = [row for row in rows if any("".join(cell).strip() for cell in row.cells)]
    width = max((len(row.cells) for row in filled), default=0)
    tex.budget.spend(width * len(filled))
    lines = []
    for row in filled:
        cells = ["".join(cell) for cell in row.cells] + [""] * (width - len(row.cells))
        tag = tex.step("equation") if numbered and row.tag is None else row.tag
        tex.labels |= dict.fromkeys(row.labels, tag or "??")
        number = "&" * (width > 1) + r"\qquad" + _literal("text", f"({tag})") if tag else ""
        lines.append("&".join(cells) + number)
    source = r"\\ ".join(lines)
    if width > 1:
        source = rf"\begin{{align*}}{source}\end{{align*}}"
    elif len(lines) > 1:
        source = rf"\begin{{matrix}}{source}\end{{matrix}}"
    return tex.inline(formula_to_html(source, displayed, tex.folder))


def _delimited(tex: Interpreter, opener: str) -> list[Piece]:
    is_doubled = opener == "$" and bool(tex.reader.match(r"\$"))
    rows = _read_rows(tex, _CLOSERS[opener])
    if is_doubled:
        tex.reader.match(r"\$")
    return _formula(tex, rows, displayed=is_doubled or opener == "[", numbered=False)


def _environment(tex: Interpreter, name: str) -> list[Piece]:
    rows = _read_rows(tex, _END)
    if tex.reader.match(r"\{"):
        tex.reader.until(CLOSE)
    return _formula(tex, rows, displayed=name != "math", numbered=name in _NUMBERED)


MATH_COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(("math shift", "(", "["), _delimited),
    **dict.fromkeys(
        ("ensuremath", "num"), lambda tex, _: tex.render(rf"\({tex.reader.argument()}\)")
    ),
}
MATH_ENVIRONMENTS: dict[str, Handler] = dict.fromkeys(
    ["math", "displaymath", *_NUMBERED, *(f"{name}*" for name in _NUMBERED)], _environment
)

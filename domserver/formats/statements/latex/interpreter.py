"""Reads tokens and hands each command and environment to its handler."""

from collections import Counter
from collections.abc import Callable, Mapping
from html import escape

from domserver.formats.statements import limits
from domserver.formats.statements.folder import Folder
from domserver.formats.statements.latex import layout
from domserver.formats.statements.latex.layout import Piece, Style
from domserver.formats.statements.latex.macros import Macros
from domserver.formats.statements.latex.reader import (
    AMPERSAND,
    CLOSE,
    DOLLAR,
    OPEN,
    PARAGRAPH,
    Reader,
    Token,
)
from domserver.formats.statements.latex.symbols import LIGATURES, SYMBOLS

# Takes the command's or environment's name, and reads its arguments itself.
Handler = Callable[["Interpreter", str], list[Piece]]

_GROUP = "}"
_LIGATURE_TAILS = {"-": "-{1,2}", "`": "`", "'": "'"}


class Interpreter:
    def __init__(
        self,
        folder: Folder,
        commands: Mapping[str, Handler],
        environments: Mapping[str, Handler],
        known_labels: Mapping[str, str] | None,
    ) -> None:
        self.folder = folder
        self._commands = commands
        self._environments = environments
        self._known_labels = known_labels
        self.budget = limits.Budget()
        self.macros = Macros(folder, self.budget)
        self.reader = Reader("", folder, self.budget)
        self.style: Style = frozenset()
        self.scopes: list[str] = []  # the open groups and environments, innermost last
        self.footnotes: list[str] = []
        self.labels: dict[str, str] = {}
        self.last_number = "??"  # what a \label here would refer to
        self.has_references = False
        self.counters: Counter[str] = Counter()

    def document(self, source: str) -> str:
        html = layout.blocks(self.render(source))
        if self.footnotes:
            notes = (f'<li id="fn{n}">{note}</li>' for n, note in enumerate(self.footnotes, 1))
            html += f'\n<ol class="footnotes">{"".join(notes)}</ol>'
        return html

    def render(self, source: str, style: Style | None = None) -> list[Piece]:
        """Interprets `source`, usually an argument, as a group of its own."""
        outer = self.reader
        self.reader = Reader(source, self.folder, self.budget)
        pieces = self.body("", style)
        self.reader = outer
        return pieces

    def argument(self, style: Style | None = None) -> list[Piece]:
        return self.render(self.reader.argument(), style)

    def body(self, scope: str, style: Style | None = None) -> list[Piece]:
        """Interprets up to the end of the group or environment that has just begun."""
        self.scopes.append(scope)
        limits.check_nesting(len(self.scopes))
        outer_style = self.style
        self.style = inner_style = outer_style if style is None else style
        pieces: list[Piece] = []
        while token := self.reader.next():
            if token in (CLOSE, Token("command", "end")):
                if self._ends(scope, token):
                    break
                continue
            made = self._interpret(token)
            if scope.startswith("tabular") and made and made[-1].kind in ("cell", "line"):
                self.style = inner_style
            pieces += made
        else:
            if scope:
                self.folder.warn(f"A closing {_closer(scope)} is missing.")
        self.style = outer_style
        self.scopes.pop()
        return pieces

    def text(self, text: str) -> list[Piece]:
        return self.inline(escape(text))

    def inline(self, html: str) -> list[Piece]:
        return [Piece("inline", html, self.style)]

    def step(self, counter: str) -> str:
        self.counters[counter] += 1
        self.last_number = str(self.counters[counter])
        return self.last_number

    def reference(self, label: str) -> str:
        self.has_references = True
        if self._known_labels is not None and label not in self._known_labels:
            self.folder.warn(f"The label {label} is not defined.")
        return (self._known_labels or {}).get(label, "??")

    def _ends(self, scope: str, token: Token) -> bool:
        ended = _GROUP if token == CLOSE else self.reader.argument()
        if f"end{ended}" in self.macros:
            self.reader.push("}")
            self.macros.handle(f"end{ended}", self.reader)
            return False
        if ended != scope or not scope:
            self.folder.warn(f"A closing {_closer(ended)} matches nothing.")
            return False
        return True

    def _interpret(self, token: Token) -> list[Piece]:
        if token.kind == "command":
            return self._command(token.text)
        if token == OPEN:
            return self.body(_GROUP)
        if token == PARAGRAPH:
            return [Piece("paragraph")]
        if token == DOLLAR:
            return self._commands["math shift"](self, "$")
        if token == AMPERSAND and self.scopes[-1].startswith("tabular"):
            return [Piece("cell")]
        text = token.text
        if "code" in self.style and text != "~":  # teams copy such text into their programs
            return self.text(text + self.reader.words())
        if text in _LIGATURE_TAILS:
            text += self.reader.match(_LIGATURE_TAILS[text])
        return self.text(LIGATURES.get(text, text) + self.reader.words())

    def _command(self, name: str) -> list[Piece]:
        if self.macros.handle(name, self.reader):
            return []
        if name == "begin":
            return self._environment(self.reader.argument())
        if name in self._commands:
            return self._commands[name](self, name)
        if name in SYMBOLS:
            return self.text(SYMBOLS[name])
        self.folder.warn(rf"The command \{name} is not known. Only its arguments are shown.")
        pieces = []
        while self.reader.match(r"\{"):
            pieces += [*self.body(_GROUP), *self.text(" ")]
        return pieces[:-1]

    def _environment(self, name: str) -> list[Piece]:
        if f"end{name}" in self.macros and self.macros.handle(name, self.reader):
            return self.body(_GROUP)
        if name in self._environments:
            return self._environments[name](self, name)
        self.folder.warn(f"The environment {name} is not known. Only its content is shown.")
        return [Piece("paragraph"), *self.body(name), Piece("paragraph")]


def _closer(scope: str) -> str:
    return scope if scope == _GROUP else rf"\end{{{scope}}}"

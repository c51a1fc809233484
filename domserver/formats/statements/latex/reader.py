"""A stream of pylatexenc's tokens, into which macros and included files are pushed.

Arguments are read on demand, as in TeX: what a macro takes is known only once it is defined.
"""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from domserver.formats.statements.folder import Folder
from domserver.formats.statements.limits import Budget

_NO_SPECIALS = LatexContextDb()
_PUSH_COST = 10  # so that macros which expand to next to nothing still use up the budget
_WORDS = re.compile(r"[^\W_]+(?:[ ,.]+[^\W_]+)*")


class Token(NamedTuple):
    kind: Literal["command", "character", "space"]
    text: str  # a command's name has no backslash

    @property
    def source(self) -> str:
        if self.kind != "command":
            return self.text
        return f"\\{self.text} " if self.text.isalpha() else f"\\{self.text}"


OPEN, CLOSE = Token("character", "{"), Token("character", "}")
DOLLAR, AMPERSAND = Token("character", "$"), Token("character", "&")
PARAGRAPH = Token("space", "\n\n")


@dataclass
class _Input:
    text: str
    walker: LatexWalker
    position: int = 0


class Reader:
    def __init__(self, text: str, folder: Folder, budget: Budget) -> None:
        self._folder = folder
        self._budget = budget
        self._inputs: list[_Input] = []
        self.push(text)

    def push(self, text: str) -> None:
        """Makes `text` the next thing to be read."""
        self._budget.spend(len(text) + _PUSH_COST)
        self._inputs.append(_Input(text, LatexWalker(text, latex_context=_NO_SPECIALS)))

    def next(self) -> Token | None:
        while source := self._current():
            if (character := source.text[source.position]).isspace():
                gap = self.match(r"\s+")
                return PARAGRAPH if gap.count("\n") > 1 else Token("space", " ")
            if character not in "\\%":
                source.position += 1
                return Token("character", character)
            try:
                token = source.walker.get_token(source.position, environments=False)
            except LatexWalkerEndOfStream:  # a backslash at the very end
                source.position += 1
                continue
            source.position = token.pos + token.len
            if (gap := token.post_space).count("\n") > 1:  # a blank line that is not empty
                source.position -= len(gap)
            if token.tok != "comment":
                return Token("command", token.arg if token.tok == "macro" else token.arg[1])
        return None

    def match(self, pattern: str | re.Pattern[str]) -> str:
        """Takes the characters that `pattern` matches here, if any."""
        source = self._current()
        found = source and re.compile(pattern).match(source.text, source.position)
        if not source or not found:
            return ""
        source.position = found.end()
        return found[0]

    def words(self) -> str:
        return self.match(_WORDS)

    def star(self) -> bool:
        return bool(self.match(r"\*"))

    def argument(self) -> str:
        token = self.next()
        while token and token.kind == "space":
            token = self.next()
        if token == OPEN:
            return self.until(CLOSE)
        return token.source if token else ""

    def option(self) -> str | None:
        """An argument in square brackets, if one follows."""
        if not self.match(r"[ \t]*(?:\n[ \t]*)?\["):
            return None
        text, is_closed = self._balanced(Token("character", "]"))
        if is_closed:
            return text
        self.push(f"[{text}")
        return None

    def skip(self, signature: str) -> None:
        """Drops arguments: `*` is a star, `[` an option and `{` a required one."""
        for kind in signature:
            {"*": self.star, "[": self.option, "{": self.argument}[kind]()

    def until(self, end: Token) -> str:
        text, is_closed = self._balanced(end)
        if not is_closed:
            self._folder.warn(f"A closing {end.source} is missing after: {text}")
        return text

    def verbatim(self, end: str) -> str:
        """The characters up to `end`, with no special meaning for any."""
        text = self.match(f"(?s).*?(?={re.escape(end)}|\\Z)")
        if not self.match(re.escape(end)):
            self._folder.warn(f"A closing {end} is missing after: {text}")
        return text

    def _balanced(self, end: Token) -> tuple[str, bool]:
        parts: list[str] = []
        depth = 0
        while token := self.next():
            if token == end and depth <= 0:
                return "".join(parts), True
            depth += (token == OPEN) - (token == CLOSE)
            parts += token.source, self.words()
            if token == Token("command", "url") or token == Token("command", "href"):
                parts.append(self.match(r"\{[^{}]*\}"))  # a % in an address starts no comment
        return "".join(parts), False

    def _current(self) -> _Input | None:
        while self._inputs and self._inputs[-1].position >= len(self._inputs[-1].text):
            self._inputs.pop()
        return self._inputs[-1] if self._inputs else None

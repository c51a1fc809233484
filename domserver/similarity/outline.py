"""A program as a list of words, each inside the definition that holds it."""

from dataclasses import dataclass, field
from typing import Literal

# A call is a name before "(". It is "library" where it surely is none of the author's functions.
Kind = Literal["name", "call", "library", "number", "text", "syntax"]
# A variable's definitions are its declaration, and each statement that only assigns to it.
Role = Literal["program", "type", "function", "variable"]


def vocabulary(words: str) -> frozenset[bytes]:
    return frozenset(words.encode().split())


@dataclass(eq=False, slots=True)
class Definition:
    role: Role
    name: bytes
    parent: "Definition | None"
    mentions: set[bytes] = field(default_factory=set)
    calls: set[bytes] = field(default_factory=set)
    size: int = 0  # its own words, without punctuation
    # The innermost function that it is or lies in, or else the program.
    function: "Definition" = field(init=False)

    def __post_init__(self) -> None:
        self.function = self.parent.function if self.parent and self.role != "function" else self


Word = tuple[Kind, bytes, int, Definition]  # with its text and its line, from 0


class Outline:
    def __init__(self, is_script: bool) -> None:
        self.is_script = is_script  # runs from its first line, with no `main`
        self.root = Definition("program", b"", None)
        self.definitions = [self.root]
        self.words: list[Word] = []

    def define(self, role: Role, name: bytes, parent: Definition) -> Definition:
        self.definitions.append(Definition(role, name, parent))
        return self.definitions[-1]

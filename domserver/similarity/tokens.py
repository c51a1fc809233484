"""Turns a submission's files into tokens that renaming and reformatting leave alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name

from domserver.errors import RefusedError
from domserver.similarity import grammars
from domserver.similarity.lexing import lex
from domserver.similarity.macros import expand_macros
from domserver.similarity.outline import Outline, Word, vocabulary
from domserver.similarity.parsing import parse
from domserver.similarity.plumbing import find_plumbing
from domserver.similarity.pruning import used_definitions
from domserver.similarity.sources import lines_of

Files = Mapping[str, bytes]

_DROPPED = vocabulary(
    """( ) { } ] ; , . : :: -> => this class struct def fn fun func function let var val const
    mut static final auto try catch finally extends implements template typename namespace begin
    end then"""
)
_SAME = {
    **dict.fromkeys(vocabulary("for while foreach loop"), (b"loop",)),
    **dict.fromkeys(vocabulary("< > <= >="), (b"<",)),
    b"and": (b"&&",),
    b"or": (b"||",),
    b"not": (b"!",),
    b"elif": (b"else", b"if"),
    b":=": (b"=",),
    b"++": (b"+=", b"1"),
    b"--": (b"-=", b"1"),
}
_NAME = b"name"


@dataclass(frozen=True)
class Tokens:
    """One entry a token, function by function."""

    language: str
    symbols: NDArray[np.uint64]
    gaps: NDArray[np.uint64]  # back to the last use of the same name, or 0
    lines: NDArray[np.uint64]  # from 0, running on through the files in order
    functions: NDArray[np.uint64]


def tokenise(files: Files, whole: bool = False) -> Tokens:
    """`whole` keeps unused code too, which suits a template.

    All files count as in the language that most of their bytes are in.
    """
    sizes: Counter[str] = Counter()
    for name, content in files.items():
        sizes[PurePosixPath(name).suffix[1:].lower()] += len(content)
    extension = max(sizes, key=sizes.__getitem__, default="")
    grammar = grammars.BY_EXTENSION.get(extension)
    outline = Outline(is_script=grammar in grammars.SCRIPTS)
    first_line = 0
    for name, content in files.items():
        lines = lines_of(content)
        # Code pasted from a web page has no-break spaces.
        source = b"\n".join([*lines, b""]).replace("\xa0".encode(), b" ")
        try:
            if grammar:
                source = expand_macros(source) if grammar == "cpp" else source
                parse(outline, source, grammar, first_line)
            else:
                lex(outline, source, _lexer(extension), first_line)
        except TimeoutError:
            raise RefusedError(f"{name} is too tangled to parse.") from None
        first_line += len(lines)
    columns = np.array(list(_rows(outline, whole)), dtype=np.uint64).reshape(-1, 4).T
    return Tokens(grammars.TITLES[grammar] if grammar else _lexer(extension).name, *columns)


@cache
def _lexer(extension: str) -> Lexer:
    """C's suits a file whose name tells nothing."""
    found = extension != "txt" and find_lexer_class_for_filename(f"source.{extension}")
    return found() if found else get_lexer_by_name("c")


def _rows(outline: Outline, whole: bool) -> Iterator[tuple[int, int, int, int]]:
    used = set(outline.definitions) if whole else used_definitions(outline)
    helpers, meanings = find_plumbing(outline, used)
    used = used if whole else used_definitions(outline, without=helpers)
    own_names = {it.name for it in used}
    functions = defaultdict(list)
    for word in outline.words:
        if word[3] in used:
            functions[word[3].function].append(word)
    for number, words in enumerate(functions.values()):
        last_uses: dict[bytes, int] = {}
        for at, (symbol, name, line) in enumerate(_normalised(words, own_names, meanings)):
            yield crc32(symbol), at - last_uses.get(name, at) if name else 0, line, number
            last_uses[name] = at


def _normalised(
    words: list[Word], own_names: set[bytes], meanings: Mapping[bytes, bytes]
) -> list[tuple[bytes, bytes, int]]:
    """A symbol, the name that it replaces if any, and a line."""
    tokens: list[tuple[bytes, bytes, int]] = []
    for at, (kind, text, line, _) in enumerate(words):
        if kind == "text":
            tokens.append((b'"' + text.strip(b"\"'"), b"", line))
        elif kind == "number":
            tokens.append((text.rstrip(b"lLuU").replace(b"_", b""), b"", line))
        elif kind == "syntax":
            if text not in _DROPPED:
                tokens += [(it, b"", line) for it in _SAME.get(text, (text,))]
        elif kind != "name" and text in meanings:
            # Which stream it goes through says nothing.
            if tokens and tokens[-1][1] and words[at - 1][1] == b".":
                tokens.pop()
            if meanings[text]:
                tokens.append((meanings[text], b"", line))
        elif kind == "library" or (kind == "call" and text not in own_names):
            tokens.append((text + b"(", b"", line))
        else:
            tokens.append((_NAME, text, line))
    return tokens

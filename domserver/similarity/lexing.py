"""Outlines a source with Pygments, which finds words but no definitions."""

from functools import cache

from pygments.lexer import Lexer
from pygments.token import Token, _TokenType, is_token_subtype

from domserver.similarity.outline import Kind, Outline
from domserver.similarity.trials import try_first

# The first that fits counts. None is dropped.
_KINDS: dict[_TokenType, Kind | None] = {
    Token.Comment: None,
    Token.Keyword.Type: None,
    Token.Keyword.Declaration: None,
    Token.Keyword.Namespace: None,
    Token.Name: "name",
    Token.Number: "number",
    Token.String: "text",
    Token: "syntax",
}


@cache
def _kind_of(token: _TokenType) -> Kind | None:
    return next(kind for it, kind in _KINDS.items() if is_token_subtype(token, it))


def lex(outline: Outline, source: bytes, lexer: Lexer, first_line: int) -> None:
    """Adds one file to the outline."""

    def tokens_in(content: bytes) -> list[tuple[int, _TokenType, str]]:
        return list(lexer.get_tokens_unprocessed(content.decode(errors="replace")))

    try_first(tokens_in, source, seconds_a_mib=20)
    line = first_line
    for _, token, text in tokens_in(source):
        if (kind := _kind_of(token)) and (word := text.strip().encode()):
            word = word.lower() if kind == "syntax" else word
            outline.words.append((kind, word, line, outline.root))
        line += text.count("\n")

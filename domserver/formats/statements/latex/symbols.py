"""Commands and ligatures that stand for characters."""

import unicodedata

from pylatexenc import latex2text

LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’", "~": "\u00a0"}

_SPACES = {" ": " ", "\n": " ", "\t": " ", "space": " ", ",": "\u202f", "thinspace": "\u202f"}
_WIDE_SPACES = {";": "\u2005", ":": "\u2005", "enspace": "\u2002", "quad": "\u2003"}
SYMBOLS: dict[str, str] = {
    spec.macroname: spec.simplify_repl
    for spec in latex2text.get_default_latex_context_db().iter_macro_specs()
    # The others take arguments or stand for nothing.
    if isinstance(spec.simplify_repl, str) and len(spec.simplify_repl.strip()) == 1
} | {
    **_SPACES,
    **_WIDE_SPACES,
    **{character: character for character in "#$%&_{}"},
    **{name: name for name in ("LaTeX", "TeX")},
    "qquad": "\u2003\u2003",
    "hfill": " ",
    "-": "\u00ad",
    "dots": "…",
    "slash": "/",
    "lq": "‘",
    "rq": "’",
    "og": "«\u202f",
    "fg": "\u202f»",
    "S": "§",
    "P": "¶",
    "pounds": "£",
    "copyright": "©",
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textunderscore": "_",
    "textbar": "|",
    "textless": "<",
    "textgreater": ">",
    "textquotedbl": '"',
    "textquotesingle": "'",
    "textvisiblespace": "␣",
}

ACCENTS = {
    "`": "\u0300",
    "'": "\u0301",
    "^": "\u0302",
    "~": "\u0303",
    "=": "\u0304",
    "u": "\u0306",
    ".": "\u0307",
    '"': "\u0308",
    "r": "\u030a",
    "H": "\u030b",
    "v": "\u030c",
    "d": "\u0323",
    "c": "\u0327",
    "k": "\u0328",
    "b": "\u0331",
}


def accented(accent: str, text: str) -> str:
    if not text:
        return accent  # \^{} and \~{} are the usual way to write those characters
    letter = {"ı": "i", "ȷ": "j"}.get(text[0], text[0])
    return unicodedata.normalize("NFC", letter + ACCENTS[accent]) + text[1:]

"""Environments other than tables and formulas."""

import re

from domserver.formats.statements.latex import layout
from domserver.formats.statements.latex.commands import SIZES, heading, item_counter, preformatted
from domserver.formats.statements.latex.interpreter import Handler, Interpreter
from domserver.formats.statements.latex.layout import Piece
from domserver.formats.statements.sanitise import words

# The start tag of each, and the arguments that only matter in print.
_CONTAINERS = {
    **dict.fromkeys(words("figure figure* table table*"), ("figure", "[")),
    **dict.fromkeys(words("wrapfigure wraptable"), ('figure class="illustration"', "[{[{")),
    **dict.fromkeys(words("quote quotation verse"), ("blockquote", "")),
    **dict.fromkeys(words("center centering"), ('div class="align-center"', "")),
    **dict.fromkeys(words("samepage sloppypar") | SIZES, ("div", "")),
    "flushleft": ('div class="align-left"', ""),
    "flushright": ('div class="align-right"', ""),
    "minipage": ("div", "[[[{"),
    "multicols": ("div", "{"),
    "subfigure": ("figure", "[{"),
}
_VERBATIM = {"verbatim": "", "verbatim*": "", "Verbatim": "[", "lstlisting": "[", "minted": "[{"}


def _container(tex: Interpreter, name: str) -> list[Piece]:
    tag, signature = _CONTAINERS[name]
    tex.reader.skip(signature)
    return [Piece("block", f"<{tag}>{layout.blocks(tex.body(name))}</{tag.split()[0]}>")]


def _document(tex: Interpreter, name: str) -> list[Piece]:
    pieces = tex.body(name)
    while tex.reader.next():  # LaTeX stops here, so authors keep notes below
        pass
    return pieces


def _section(tex: Interpreter, name: str) -> list[Piece]:
    return [heading(name), *tex.body(name), Piece("paragraph")]


def _list(tex: Interpreter, name: str) -> list[Piece]:
    if "label" in (options := tex.reader.option() or "") or re.search(r"\b[aAiI]\b|start", options):
        tex.folder.warn(f"The list options [{options}] are not applied.")
    tex.counters[item_counter(len(tex.scopes) + 1)] = 0
    before, *items = layout.split(tex.body(name), "item")
    tag = "ol" if name == "enumerate" else "ul"
    return [*before, Piece("block", f"<{tag}>{''.join(map(_list_item, items))}</{tag}>")]


def _list_item(pieces: list[Piece]) -> str:
    label, *content = pieces
    if not label.html:
        return f"<li>{layout.compact(content)}</li>"
    lead = Piece("inline", f"<strong>{label.html}</strong> ")
    return f'<li class="labelled">{layout.compact([lead, *content])}</li>'


def _source(tex: Interpreter, name: str) -> str:
    return tex.reader.verbatim(rf"\end{{{name}}}")


def _verbatim(tex: Interpreter, name: str) -> list[Piece]:
    if _VERBATIM[name]:
        tex.reader.match(r"\[[^\]]{0,1000}\]")  # a bracket on the next line is content
        tex.reader.skip(_VERBATIM[name][1:])
    return [preformatted(_source(tex, name))]


def _comment(tex: Interpreter, name: str) -> list[Piece]:
    _source(tex, name)
    return []


def _drawing(tex: Interpreter, name: str) -> list[Piece]:
    _source(tex, name)
    tex.folder.warn(f"A {name} drawing cannot be shown. Include it as a PNG or SVG instead.")
    return tex.inline('<span class="missing">[A drawing is missing here.]</span>')


ENVIRONMENTS: dict[str, Handler] = {
    **dict.fromkeys(_CONTAINERS, _container),
    **dict.fromkeys(_VERBATIM, _verbatim),
    **dict.fromkeys(words("Input Output Interaction"), _section),
    **dict.fromkeys(words("itemize enumerate description"), _list),
    **dict.fromkeys(words("tikzpicture picture pspicture"), _drawing),
    "comment": _comment,
    "document": _document,
}

"""Turns a problem statement into HTML that is safe to show and needs no network or script."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Literal

from domserver.formats.statements.folder import Folder
from domserver.formats.statements.latex import latex_to_html
from domserver.formats.statements.limits import StatementError
from domserver.formats.statements.markdown import markdown_to_html
from domserver.formats.statements.sanitise import sanitise
from domserver.formats.statements.tidy import tidy

__all__ = ["RenderedStatement", "StatementError", "render_statement"]

_TO_HTML: dict[str, Callable[[str, Folder], str]] = {
    "tex": latex_to_html,
    "md": markdown_to_html,
    "html": lambda source, _: source,
    "txt": lambda source, _: f'<pre class="plain">{escape(source)}</pre>',
}


@dataclass(frozen=True)
class RenderedStatement:
    html: str  # a fragment without the title
    images: frozenset[str]  # the files that `html` refers to; no other may be served
    warnings: tuple[str, ...]  # for the jury


def render_statement(
    format: Literal["tex", "md", "html", "txt"], name: str, files: Mapping[str, bytes]
) -> RenderedStatement:
    """Renders the file `name` of the statement folder `files`, or raises `StatementError`."""
    folder = Folder(files, name)
    html, images = sanitise(tidy(_TO_HTML[format](folder.read(name), folder), folder))
    return RenderedStatement(html, images, tuple(folder.warnings))

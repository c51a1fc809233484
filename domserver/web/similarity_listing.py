"""A case's sources as lines to show, and the whole case as one file."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from domserver.formats.times import format_instant, format_span
from domserver.queries.contests import ContestView
from domserver.queries.similarity import CaseView
from domserver.similarity.sources import lines_of

MAX_LINES = 2000  # of a longer source, only the passages are shown
MAX_HIGHLIGHTED_BYTES = 32 << 10


class Line(NamedTuple):
    file: str
    number: int
    text: Markup
    passage: int | None  # from 1
    starts: list[int]  # the passages that begin on it


def listings(view: CaseView) -> list[list[Line]]:
    """One for each side."""
    matches = view.case.matches
    spans = ([it.first for it in matches], [it.second for it in matches])
    return [_listing(side.files, it) for side, it in zip(view.sides, spans, strict=True)]


def _listing(sources: dict[str, bytes], spans: Sequence[tuple[int, int]]) -> list[Line]:
    lines = [
        (name, number, text)
        for name, content in sources.items()
        for number, text in enumerate(_highlighted(name, content), 1)
    ]
    passages: list[int | None] = [None] * len(lines)
    starts: dict[int, list[int]] = {}
    # A passage inside another is painted over it.
    for passage, (first, last) in sorted(enumerate(spans, 1), key=lambda it: it[1][0] - it[1][1]):
        passages[first : last + 1] = [passage] * (last + 1 - first)
        starts.setdefault(first, []).append(passage)
    is_short = len(lines) <= MAX_LINES
    shown = [at for at, it in enumerate(lines) if is_short or (passages[at] and it[2])]
    return [Line(*lines[at], passages[at], starts.get(at, [])) for at in shown[:MAX_LINES]]


def _highlighted(name: str, content: bytes) -> Iterator[Markup]:
    lines = lines_of(content)
    is_small = len(content) <= MAX_HIGHLIGHTED_BYTES
    lexer = (is_small and find_lexer_class_for_filename(name)) or TextLexer
    source = b"\n".join([*lines, b""]).decode(errors="replace")
    html = highlight(source, lexer(stripnl=False), HtmlFormatter(nowrap=True))
    return map(Markup, html.split("\n")[: len(lines)])


def export_case(contest: ContestView, view: CaseView) -> bytes:
    """One page, which loads nothing and runs no script. It needs no request."""
    templates = Environment(
        loader=PackageLoader("domserver.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(
        span=lambda it: format_span(it, fraction=False), instant=format_instant
    )
    styles = (
        files("flask_bootstrap").joinpath("static/bootstrap5/css/bootstrap.min.css"),
        files("domserver.web").joinpath("static/similarity.css"),
    )
    page = templates.get_template("similarity_export.html").render(
        contest=contest,
        view=view,
        listings=listings(view),
        styles=[it.read_text(encoding="utf-8") for it in styles],
    )
    return page.encode()

"""What templates can call."""

import re
import secrets
from collections.abc import Iterable

from flask import Flask, request
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from domserver import clock
from domserver.auth.audience import PUBLIC
from domserver.auth.guards import audience
from domserver.formats import diffs, standings_text
from domserver.formats.times import format_instant, format_span, to_datetime
from domserver.queries.archive import has_archive
from domserver.queries.contests import language_name
from domserver.queries.judging import count_alerts
from domserver.queries.teams import own_team
from domserver.queries.visibility import is_frozen_for
from domserver.schedule import Window
from judgehost.contract.messages import SourceFile

# Highlighting runs on the event loop, at about a megabyte a second.
MAX_HIGHLIGHTED_BYTES = 64 << 10
MAX_SHOWN_BYTES = 1 << 20  # more than any source; the rest of an output is in its download


def register(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        audience=audience,
        own_team=own_team,
        count_alerts=count_alerts,
        is_refresh=is_refresh,
        has_archive=has_archive,
        is_frozen=lambda contest: is_frozen_for(contest, PUBLIC),
        cell_text=standings_text.cell_text,
        time_text=standings_text.time_text,
        total_titles=standings_text.total_titles,
        no_window=Window(),
        places_of=_places_of,
        compare_texts=diffs.compare,
        now=lambda: clock.now(),
        new_client_token=secrets.token_urlsafe,
    )
    app.jinja_env.filters.update(
        span=lambda span: format_span(span, fraction=False),
        score=standings_text.score_text,
        instant=_instant,
        language_name=language_name,
        highlighted=_highlighted,
        number=lambda value: f"{value:.15g}",
        with_line_links=_with_line_links,
    )


def is_refresh() -> bool:
    """Whether a page's script is asking, which needs only the live parts."""
    return "Juryroom-Refresh" in request.headers


def _places_of(values: Iterable[float], maximum: float, width: int) -> list[int]:
    """On a plot's axis, each once."""
    return sorted({round(width * min(value / maximum, 1)) for value in values})


def _instant(instant: int) -> Markup:
    """A script rewrites it in the reader's time zone."""
    shown = f"{to_datetime(instant):%Y-%m-%d %H:%M:%S} UTC"
    return Markup('<time datetime="{}">{}</time>').format(format_instant(instant), shown)


def _highlighted(file: SourceFile) -> Markup:
    is_small = len(file.content) <= MAX_HIGHLIGHTED_BYTES
    lexer = (is_small and find_lexer_class_for_filename(file.name)) or TextLexer
    source = file.content[:MAX_SHOWN_BYTES].decode("utf-8-sig", errors="replace")
    formatter = HtmlFormatter(linenos="table", cssclass="source")
    html = highlight(source, lexer(stripnl=False), formatter)
    return Markup(html.replace("<div", '<div tabindex="0"', 1))  # so that keys can scroll it


def _with_line_links(messages: str, file_name: str | None) -> Markup:
    """Makes buttons of the places that a compiler or a traceback names in this file."""
    if not file_name:
        return escape(messages)
    place = rf"(?<![\w.]){re.escape(file_name)}(?::|\(|&#34;, line )(\d{{1,6}})"
    button = r'<button type="button" data-line="\1">\g<0></button>'
    return Markup(re.sub(place, button, str(escape(messages))))

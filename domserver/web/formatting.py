"""What templates can call."""

import secrets
from collections.abc import Iterable

from flask import Flask, request
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from domserver import clock
from domserver.auth.audience import PUBLIC
from domserver.auth.guards import audience
from domserver.formats import standings_text
from domserver.formats.times import format_instant, format_span, to_datetime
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
        endpoints=app.view_functions,
        own_team=own_team,
        count_alerts=count_alerts,
        is_refresh=lambda: "Juryroom-Refresh" in request.headers,
        is_frozen=lambda contest: is_frozen_for(contest, PUBLIC),
        cell_text=standings_text.cell_text,
        time_text=standings_text.time_text,
        total_titles=standings_text.total_titles,
        no_window=Window(),
        places_of=_places_of,
        now=lambda: clock.now(),
        new_client_token=secrets.token_urlsafe,
    )
    app.jinja_env.filters.update(
        span=lambda span: format_span(span, fraction=False),
        score=standings_text.score_text,
        instant=_instant,
        language_name=language_name,
        highlighted=_highlighted,
    )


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
    return Markup(highlight(source, lexer(stripnl=False), formatter))

"""What the forms for setting up share: times, uploads, and asking whether it is meant."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from domserver import tasks
from domserver.actions.timing import UnconfirmedError
from domserver.clock import SECOND
from domserver.errors import RefusedError
from domserver.formats.times import format_span, parse_instant, parse_span, to_datetime
from domserver.options import OPTION_FIELDS, parse_option
from domserver.progress import Progress
from domserver.tasks.importing import Upload
from domserver.web.context import form_field, requested_contest
from domserver.web.tasks import watch

Given = TypeVar("Given")

# The columns, by their fields' names.
_INSTANTS = {"start": "start", "thaw": "thaw"}
_SPANS = {"duration": "duration", "freeze": "freeze_duration"}


def changed_times() -> dict[str, int | None]:
    """Only those that were edited, so that a page which has long been open undoes nothing."""
    zone = form_field("time_zone", _zone) or "UTC"
    changes = {}
    for name, column in (_INSTANTS | _SPANS).items():
        parse = _span if name in _SPANS else lambda text: parse_instant(f"{text} {zone}")
        value = form_field(name, parse) or None
        if name in request.form and str(value or "") != request.form.get(f"{name}_was"):
            changes[column] = value
    return changes


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"expected a name such as Europe/Berlin, not {name!r}") from None


def _span(text: str) -> int:
    """The fields say that hours come first."""
    return parse_span(f"{text}:00" if text.count(":") == 1 else text)


def time_field(value: int | None, is_span: bool) -> tuple[str, int | str]:
    """What it shows, in UTC, and what that reads as."""
    if not value:
        return "", ""
    whole = value // SECOND * SECOND
    if is_span:
        return format_span(whole, fraction=False), whole
    return to_datetime(whole).replace(tzinfo=None).isoformat(), whole


def given_options() -> dict[str, Any]:
    return {
        name: form_field(name, partial(parse_option, name))
        for name, field in OPTION_FIELDS.items()
        if request.form.get(name) or (name in request.form and field.default is None)
    }


def is_forced() -> bool:
    return "force" in request.form


def ask_when_unconfirmed(blueprint: Blueprint) -> None:
    @blueprint.errorhandler(UnconfirmedError)
    def ask(error: UnconfirmedError) -> ResponseReturnValue:
        contest = requested_contest() if request.view_args else None
        return render_template("unconfirmed.html", contest=contest, reason=error), error.status


def uploads_in(field: str) -> list[Upload]:
    return [Upload.of(it.stream, it.filename) for it in request.files.getlist(field) if it.filename]


def required_uploads(field: str) -> list[Upload]:
    if not (uploads := uploads_in(field)):
        raise RefusedError("Choose a file first.")
    return uploads


def run_task(
    function: Callable[[Given, Progress], tasks.Outcome],
    given: Given,
    title: str,
    then: str,
    uploads: Sequence[Upload | None] = (),
) -> ResponseReturnValue:
    return watch(tasks.start(function, given, title, [it.blob for it in uploads if it]), then)

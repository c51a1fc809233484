"""A contest package's contest.yaml, and its state.json."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from domserver.clock import MINUTE
from domserver.formats.listings import Listings, identifier, refuse_misspelt_keys
from domserver.formats.times import parse_instant, parse_span
from domserver.options import OPTION_FIELDS, parse_option
from domserver.schedule import Schedule
from judgehost.contract import values
from judgehost.contract.documents import DocumentError
from judgehost.contract.faults import Fields


@dataclass(frozen=True)
class ContestRecord:
    id: str
    name: str
    formal_name: str
    schedule: Schedule
    options: dict[str, Any]  # only those that the file gives
    countdown_pause: int | None = None


def id_from(name: str) -> str:
    """The nearest id to a name, such as that of a file."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.-]+", "-", plain).strip(".-")[:36].rstrip(".-") or "unnamed"


def read_contest(listings: Listings, folder_name: str | None) -> ContestRecord:
    file = listings.file_of("contest") or ""
    try:
        fields = Fields(listings.document("contest"), listings.faults, file)
    except DocumentError:
        return ContestRecord("", "", "", Schedule(None, 0), {})
    name = fields.require("name", values.translated_text, "formal_name") or ""
    record = ContestRecord(
        id=fields.get("id", identifier)
        or id_from(fields.get("short_name", values.text, "shortname") or folder_name or name),
        name=name,
        formal_name=fields.get("formal_name", values.translated_text) or name,
        schedule=_with_state(listings, _schedule(fields)),
        options=_options(fields),
        countdown_pause=fields.get("countdown_pause_time", parse_span),
    )
    refuse_misspelt_keys(fields)
    for key in fields.unread():
        for meant in (it for it in fields.asked_in_vain if it == f"{key}_time"):
            fields.fault(key, f"is not a known key. Did you mean {meant}?")
    return record


def own_settings(listings: Listings) -> dict[str, Any]:
    """The id and options of a package's contest, as they were written."""
    try:
        document = listings.document("contest") if listings.file_of("contest") else None
    except DocumentError:
        return {}
    fields = Fields(document, listings.faults, listings.file_of("contest") or "")
    return {
        key: fields.get(key, lambda it: it) for key in ("id", *OPTION_FIELDS) if fields.has(key)
    }


def _options(fields: Fields) -> dict[str, Any]:
    parsers = {name: partial(parse_option, name) for name in OPTION_FIELDS}
    given = {
        name: fields.get(name, _minutes if name == "penalty_time" else parse)
        for name, parse in parsers.items()
    }
    if fields.get("public", values.boolean) is False:  # DOMjudge's word
        given["private"] = True
    kind = fields.get("scoreboard_type", values.text)
    if kind not in (None, "pass-fail", "score"):
        fields.fault("scoreboard_type", f"expected pass-fail or score, not {kind!r}")
    elif kind and not given["scoring"]:
        given["scoring"] = "ioi" if kind == "score" else "icpc"
    elif kind and (kind == "pass-fail") != (given["scoring"] == "icpc"):
        fields.fault("scoreboard_type", f"disagrees with scoring: {given['scoring']}")
    return {name: value for name, value in given.items() if value is not None}


def _with_state(listings: Listings, schedule: Schedule) -> Schedule:
    if not (file := listings.file_of("state")):
        return schedule
    try:
        state = Fields(listings.document("state"), listings.faults, file)
    except DocumentError:
        return schedule
    return replace(
        schedule,
        start=schedule.start or state.get("started", parse_instant),
        thaw=state.get("thawed", parse_instant) or schedule.thaw,
        finalized=state.get("finalized", parse_instant),
    )


def _schedule(fields: Fields) -> Schedule:
    duration = fields.require("duration", parse_span, "length")
    if duration == 0:
        fields.fault("duration", "must be more than 0:00:00")
    freeze = fields.get("scoreboard_freeze_duration", parse_span, "scoreboard_freeze_length")
    freeze_start = fields.get("scoreboard_freeze", parse_span)
    # Some of PC²'s files give the length under both keys.
    if duration and freeze_start is not None and freeze_start != freeze:
        if freeze not in (None, duration - freeze_start):
            fields.fault("scoreboard_freeze", "disagrees with scoreboard_freeze_duration")
        freeze = duration - freeze_start
    if duration and freeze and not 0 <= freeze <= duration:
        fields.fault("scoreboard_freeze_duration", "the freeze must start within the contest")
    schedule = Schedule(
        start=fields.get("start_time", parse_instant),
        duration=duration or 0,
        freeze_duration=freeze or None,
        thaw=fields.get("scoreboard_thaw_time", parse_instant),
    )
    if schedule.thaw and schedule.end and schedule.thaw < schedule.end:
        fields.fault("scoreboard_thaw_time", "lies before the contest's end")
    if freeze is None:
        # Passing over such a key would show results that the jury meant to hide.
        for key in fields.unread():
            if "freez" in key or "frozen" in key:
                fields.fault(key, "is not a known key. Did you mean scoreboard_freeze_duration?")
    if not fields.has("start_time"):
        fields.note("start_time", "is missing; the contest waits until it is given one")
    return schedule


def _minutes(value: Any) -> int:
    if ":" not in values.text(value):
        return values.whole_number(0, 10_000, " of minutes")(value)
    minutes, rest = divmod(parse_span(value), MINUTE)
    if rest:
        raise ValueError(f"expected whole minutes, not {value!r}")
    return minutes

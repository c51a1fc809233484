"""Turns another system's event feed into the files of a contest package.

A feed often leaves things out, such as hidden teams, and still speaks of them. So what refers to
something that is not there is left out too, with a note.
"""

import codecs
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from domserver.formats.contest_settings import id_from
from domserver.formats.listings import identifier
from judgehost.contract.faults import Faults

FEED_NAMES = ("event-feed.ndjson", "event-feed.json", "event-feed")
MAX_LINE_BYTES = 64 << 20
UNKNOWN_LANGUAGE = "unknown"  # a public feed may not say

Json = dict[str, Any]

# What is read of each kind of object, in an order in which each refers only to earlier ones.
_KEYS = {
    "contest": "id name formal_name start_time duration scoreboard_freeze_duration "
    "scoreboard_type penalty_time main_scoreboard_group_id",
    "state": "started thawed finalized",
    "judgement-types": "id name penalty solved",
    "languages": "id name",
    "problems": "id label name ordinal color rgb time_limit max_score",
    "groups": "id name hidden sortorder",
    "organizations": "id name formal_name country",
    "teams": "id label name display_name icpc_id organization_id group_ids hidden",
    "persons": "id name role team_id team_ids icpc_id title email sex",
    "submissions": "id language_id problem_id team_id time contest_time entry_point",
    "judgements": "id submission_id judgement_type_id start_time end_time score max_run_time "
    "valid current",
    "runs": "id judgement_id ordinal judgement_type_id run_time",
    "clarifications": "id from_team_id to_team_id to_team_ids to_group_ids reply_to_id problem_id "
    "text time",
}
_ALONE = ("contest", "state")
_OLDER_NAMES = {"contests": "contest"}
# References without which an object is left out, and those that are just dropped.
_NEEDS = {
    "submissions": {"team_id": "teams", "problem_id": "problems"},
    "judgements": {"submission_id": "submissions"},
    "runs": {"judgement_id": "judgements"},
    "clarifications": {"from_team_id": "teams", "to_team_id": "teams"},
}
_MENTIONS = {
    "teams": {"organization_id": "organizations", "group_ids": "groups"},
    "persons": {"team_ids": "teams"},
    "clarifications": {"problem_id": "problems", "to_team_ids": "teams"},
}


class _Event(msgspec.Struct):
    type: str
    id: str | int | None = None
    op: str | None = None  # until 2020-03, whose `id` is the event's own
    data: Json | list[Json] | None = None


def write_package(feed: Path, folder: Path, faults: Faults, settings: Json) -> None:
    """`settings` win over what the feed says of the contest."""
    objects: dict[str, dict[str, Json]] = defaultdict(dict)
    for event in _events(feed, faults):
        _follow(objects, event)
    if not (objects["contest"] or faults.faults):
        faults.add(feed.name, "describes no contest, so it is not an event feed")
    faults.raise_any()
    _complete(objects)
    for kind, count in _prune(objects).items():
        faults.note(feed.name, f"{count} {kind} refer to something that it lacks, and are left out")
    objects["contest"][""] |= settings
    for kind in _KEYS:
        content = objects[kind].get("", {}) if kind in _ALONE else list(objects[kind].values())
        (folder / f"{kind}.json").write_bytes(msgspec.json.encode(content))


def _events(feed: Path, faults: Faults) -> Iterator[_Event]:
    decode = msgspec.json.Decoder(_Event).decode
    with feed.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 1):
            try:
                if text := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield decode(text)
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                if number > 1 and not line.endswith(b"\n") and not file.read(1):
                    faults.note(feed.name, f"its last line, {number}, is cut short and left out")
                else:
                    faults.add(feed.name, f"line {number}: is not an event: {error}")
                return


def _follow(objects: dict[str, dict[str, Json]], event: _Event) -> None:
    if (kind := _OLDER_NAMES.get(event.type, event.type)) not in _KEYS:
        return
    if isinstance(event.data, list):
        objects[kind].clear()
    elif event.data is None or event.op == "delete":
        objects[kind].pop(_id((event.data or {}).get("id", event.id)), None)
        return
    for data in event.data if isinstance(event.data, list) else [event.data]:
        given = ((key, data.get(key)) for key in _KEYS[kind].split())
        kept = {key: _with_our_ids(key, it) for key, it in given if it not in (None, "")}
        objects[kind]["" if kind in _ALONE else kept.get("id", "")] = kept


def _with_our_ids(key: str, value: Any) -> Any:
    if key.endswith("_ids"):
        return list(map(_id, value if isinstance(value, list) else [value]))
    return _id(value) if key == "id" or (key.endswith("_id") and key != "icpc_id") else value


def _id(value: Any) -> str:
    """PC² makes up ids that the specification does not allow."""
    try:
        return identifier(str(value))
    except ValueError:
        return hashlib.sha256(str(value).encode()).hexdigest()[:16]


def _complete(objects: dict[str, dict[str, Json]]) -> None:
    objects["contest"][""].setdefault("id", id_from(str(objects["contest"][""].get("name"))))
    main_group = objects["contest"][""].pop("main_scoreboard_group_id", None)
    for team in objects["teams"].values():
        if main_group and main_group not in team.get("group_ids", ()):
            team["hidden"] = True
    for person in objects["persons"].values():
        if team_id := person.pop("team_id", None):
            person.setdefault("team_ids", [team_id])
    for kind in ("groups", "organizations", "teams", "persons"):
        for name, data in objects[kind].items():
            data.setdefault("name", data.get("formal_name") or data.get("display_name") or name)
    labels: Counter[str] = Counter()
    for name, problem in objects["problems"].items():
        labels[label := str(problem.get("label", name))] += 1
        problem["label"] = label + "'" * (labels[label] - 1)
        if not problem.get("time_limit"):
            problem.pop("time_limit", None)
    for submission in objects["submissions"].values():
        language = submission.setdefault("language_id", UNKNOWN_LANGUAGE)
        objects["languages"].setdefault(language, {"id": language})
    if not objects["languages"]:
        objects["languages"][UNKNOWN_LANGUAGE] = {"id": UNKNOWN_LANGUAGE}


def _prune(objects: dict[str, dict[str, Json]]) -> Counter[str]:
    dropped: Counter[str] = Counter()
    for kind in _KEYS:
        for name, data in list(objects[kind].items()):
            needs = _NEEDS.get(kind, {}).items()
            if any(key in data and data[key] not in objects[other] for key, other in needs):
                del objects[kind][name]
                dropped[kind] += 1
            for key, other in _MENTIONS.get(kind, {}).items():
                if isinstance(data.get(key), list):
                    data[key] = [it for it in data[key] if it in objects[other]]
                elif data.get(key) not in objects[other]:
                    data.pop(key, None)
    return dropped

"""How the versions differ, and which properties each has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import msgspec
from flask import request

from domserver.api.responses import ROOT, ROOTS
from domserver.clock import MINUTE, SECOND
from domserver.errors import RefusedError
from domserver.formats.times import format_span
from domserver.live.api_objects import Json

OLDER, NEWER = "2023-06", "2026-01"
# In 2026-01 a group says who is on the scoreboard.
MAIN_GROUP = {"id": "_main", "name": "Main scoreboard", "type": "scoreboard"}

_IN_EVERY_DIALECT = {
    "contest": "id name formal_name start_time countdown_pause_time duration "
    "scoreboard_freeze_duration scoreboard_type penalty_time",
    "judgement-types": "id name penalty solved",
    "languages": "id name entry_point_required extensions",
    "problems": "id label name ordinal rgb color time_limit test_data_count max_score statement",
    "groups": "id name type",
    "organizations": "id name formal_name country",
    "teams": "id icpc_id name label display_name organization_id group_ids",
    "persons": "id icpc_id team_ids name title email sex role",
    "accounts": "id username name type ip team_id",
    "state": "started frozen ended thawed finalized end_of_updates",
    "submissions": "id language_id problem_id team_id time contest_time entry_point files",
    "judgements": "id submission_id judgement_type_id score start_time start_contest_time "
    "end_time end_contest_time max_run_time",
    "runs": "id judgement_id ordinal judgement_type_id time contest_time run_time",
    "clarifications": "id from_team_id reply_to_id problem_id text time contest_time",
    "awards": "id citation team_ids",
    "scoreboard": "time contest_time state rows",
    "event-feed": "type id data token",
}
# By version and strictness. The strict ones follow the JSON schemas, which lag behind the text.
_BESIDES = {
    (OLDER, True): {"teams": "hidden", "clarifications": "to_team_id"},
    (OLDER, False): {
        "contest": "scoreboard_thaw_time shortname problemset",
        "groups": "hidden sortorder",
        "teams": "hidden affiliation",
        "judgements": "valid",
        "clarifications": "to_team_id",
    },
    (NEWER, True): {
        "contest": "scoreboard_thaw_time",
        "problems": "memory_limit output_limit code_limit",
        "teams": "hidden",
        "judgements": "current",
        "clarifications": "to_team_id",
    },
    (NEWER, False): {
        "contest": "scoreboard_thaw_time main_scoreboard_group_id",
        "problems": "memory_limit output_limit code_limit attachments",
        "judgements": "current",
        "clarifications": "to_team_ids to_group_ids",
    },
}
KINDS = tuple(_IN_EVERY_DIALECT)


@dataclass(frozen=True)
class Dialect:
    version: str
    is_strict: bool

    @property
    def has_main_group(self) -> bool:
        return self.version == NEWER and not self.is_strict

    def properties(self, kind: str) -> dict[str, None]:
        return _properties(self.version, self.is_strict, kind)

    def spell(self, kind: str, item: Json) -> Json | None:
        """None if the object is not there in this dialect."""
        if not self._alters(kind):
            return item
        if kind == "groups" and item == MAIN_GROUP and not self.has_main_group:
            return None
        if self.version == NEWER and kind in _UPGRADES:
            item = item | _UPGRADES[kind](self, item)
        known = self.properties(kind)
        return {name: value for name, value in item.items() if name in known}

    def spell_json(self, kind: str, data: bytes) -> bytes | None:
        if not self._alters(kind):
            return data
        spelt = self.spell(kind, msgspec.json.decode(data))
        return None if spelt is None else msgspec.json.encode(spelt)

    def spell_row(self, row: Json) -> Json:
        """Changes a row of the scoreboard in place."""
        score = row["score"]
        if self.version == NEWER:
            for timed in (score, *row["problems"]):
                if "time" in timed:
                    timed["time"] = format_span(timed["time"] * MINUTE)
            score.setdefault("time", None)
            if "total_time" in score:
                seconds = score.pop("total_seconds", 60 * score["total_time"])
                score["total_time"] = format_span(seconds * SECOND)
        if self.is_strict:
            score.pop("total_seconds", None)
        return row

    def _alters(self, kind: str) -> bool:
        """The kinds that come by the million go out as they are, where they can."""
        if kind == "judgements":
            return self.is_strict or self.version != OLDER
        return kind not in ("submissions", "runs")


def requested_dialect() -> Dialect:
    return Dialect(ROOTS[request.environ[ROOT]], flag("strict"))


def flag(name: str, default: bool = False) -> bool:
    written = request.args.get(name, str(default))
    if written.lower() not in ("true", "1", "false", "0"):
        raise RefusedError(f"{name} must be true or false, not {written!r}.")
    return written.lower() in ("true", "1")


@cache
def _properties(version: str, is_strict: bool, kind: str) -> dict[str, None]:
    besides = _BESIDES[version, is_strict].get(kind, "")
    return dict.fromkeys(f"{_IN_EVERY_DIALECT[kind]} {besides}".split())


def _newer_contest(_: Dialect, contest: Json) -> Json:
    changes: Json = {"main_scoreboard_group_id": MAIN_GROUP["id"]}
    if "penalty_time" in contest:
        changes["penalty_time"] = format_span(contest["penalty_time"] * MINUTE)
    return changes


def _newer_team(dialect: Dialect, team: Json) -> Json:
    if dialect.has_main_group and team["on_main_scoreboard"]:
        return {"group_ids": list(dict.fromkeys([*team["group_ids"], MAIN_GROUP["id"]]))}
    return {}


_UPGRADES: dict[str, Callable[[Dialect, Json], Json]] = {
    "contest": _newer_contest,
    "teams": _newer_team,
    "judgements": lambda *_: {"current": True},
    "clarifications": lambda _, it: {
        "to_team_ids": it["to_team_id"] and [it["to_team_id"]],
        "to_group_ids": None,
    },
}

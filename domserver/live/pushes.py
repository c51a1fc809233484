"""Tells browsers what has changed, over Socket.IO. docs/team-api.md lists the messages."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence

from flask import Flask

from domserver.auth.audience import PUBLIC, Audience
from domserver.formats.standings_text import score_text
from domserver.live.rooms import ALL_JURY, Rooms, room, status_room, watchers
from domserver.live.scoreboards import SETUP_KINDS
from domserver.live.statuses import StatusPushes
from domserver.queries import submissions
from domserver.queries.clarifications import list_clarifications, recipients_of
from domserver.queries.contests import ContestView, contest_with_key
from domserver.queries.visibility import sees_problems
from domserver.storage.events import Change
from domserver.storage.models.accounts import Role
from domserver.storage.models.log import EventKind

_NOTICE_CHARACTERS = 200
_PAUSE_MS_EACH = 2  # a few times what answering one costs
_SUBMISSION_KINDS = (EventKind.SUBMISSION, EventKind.JUDGEMENT)
_CONTEST_KINDS = {*SETUP_KINDS, EventKind.STATE}


class Pushes:
    """Each process serves its own browsers from the log, so no message queue is needed."""

    def __init__(self, app: Flask, socket_mode: str) -> None:
        self._rooms = Rooms(app, socket_mode)
        self.statuses = StatusPushes(self._rooms)

    def announce(self, changes: Sequence[Change]) -> None:
        by_contest: dict[int | None, list[Change]] = defaultdict(list)
        for change in changes:
            by_contest[change.contest_id].append(change)
        outside = by_contest.pop(None, [])
        if sent := {it.submission_id or 0 for it in outside if it.kind in _SUBMISSION_KINDS}:
            self.statuses.outside_contests(sent)
        if any(it.kind not in _SUBMISSION_KINDS for it in outside):
            self._rooms.emit("judging", ALL_JURY)
        for key, its_changes in by_contest.items():
            assert key is not None
            self._announce_in(contest_with_key(key), its_changes)

    def _announce_in(self, contest: ContestView, changes: list[Change]) -> None:
        def submissions_with(kind: EventKind) -> set[int]:
            return {it.submission_id for it in changes if it.kind is kind and it.submission_id}

        submitted = submissions_with(EventKind.SUBMISSION)
        judged = submissions_with(EventKind.JUDGEMENT)
        self._tell_teams(contest, submitted, judged)
        if said := [it.subject for it in changes if it.kind is EventKind.CLARIFICATION]:
            self._pass_on(contest, said)
        jury = room(contest, "jury")
        public = [room(contest, "teams")] + [room(contest, "public")] * (
            not contest.options.private
        )
        if any(change.kind is EventKind.REVIEW for change in changes):
            self._rooms.emit("judging", jury)
        if any(change.submission_id or change.kind is EventKind.JOB for change in changes):
            self._tell_watchers([jury])
        # Even the moment of a message would tell how long a frozen submission took to judge.
        if (submitted and any(submissions.list_attempts(contest, PUBLIC, submitted))) or (
            judged and submissions.with_visible_results(contest, PUBLIC, judged)
        ):
            self._tell_watchers(public)
        if setup := {change.kind for change in changes} & _CONTEST_KINDS:
            is_public = sees_problems(contest, PUBLIC) or setup != {EventKind.PROBLEM}
            self._rooms.emit("contest", [jury, *public] if is_public else jury)

    def _tell_watchers(self, rooms: list[str]) -> None:
        """The more pages fetch themselves again, the longer each pauses before the next time."""
        watching = list(map(watchers, rooms))
        pause_ms = _PAUSE_MS_EACH * sum(map(self._rooms.count, watching))
        self._rooms.emit("results", watching, {"pause_ms": pause_ms})

    def _tell_teams(self, contest: ContestView, submitted: set[int], judged: set[int]) -> None:
        if not submitted and not judged:
            return
        for team, keys in submissions.teams_of(submitted | judged).items():
            if not any(map(self._rooms.is_heard, (room(contest, team), status_room(team_id=team)))):
                continue
            audience = Audience(Role.TEAM, team_id=team)
            views = submissions.list_submissions(contest, audience, keys=keys)
            self.statuses.of_team(contest, audience, views)
            for view in views:
                message = {
                    "id": view.id,
                    "problem": view.problem_label,
                    "verdict": view.verdict and view.verdict.id,
                    "verdict_name": view.verdict and view.verdict.name,
                    "score": None if view.score is None else score_text(view.score),
                }
                self._rooms.emit("submission", room(contest, team), message)

    def _pass_on(self, contest: ContestView, clarification_ids: list[str]) -> None:
        self._rooms.emit("changed", room(contest, "jury"))
        for clarification_id, team in recipients_of(contest, clarification_ids).items():
            if not self._rooms.is_heard(to := room(contest, team or "teams")):
                continue
            reader = Audience(Role.TEAM, team_id=team) if team else PUBLIC
            found = list_clarifications(contest, reader, ids=[clarification_id])
            if found and not found[0].from_team_id:
                about = f" on problem {found[0].problem_label}" if found[0].problem_label else ""
                notice = {
                    "title": f"{'Message from the jury' if team else 'Announcement'}{about}",
                    "text": textwrap.shorten(found[0].text, _NOTICE_CHARACTERS, placeholder="…"),
                    "page": "clarifications",
                }
                self._rooms.emit("notice", to, notice)
            elif found or contest.has_own_starts:  # then teams differ in what they may read
                self._rooms.emit("changed", to)

"""Tells the readers of event feeds when to look again, and whether the news can be theirs."""

import threading
from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary

from domserver.queries.submissions import teams_of
from domserver.storage import events
from domserver.storage.models.log import EventKind

# The topics: who may read what; submissions and given awards; and all else.
ACCESS, RESULTS, SETUP = "access", "results", "setup"

_ACCESS_KINDS = {EventKind.ACCOUNT, EventKind.CONTEST, EventKind.TEAM}
UNSHOWN_KINDS = {
    EventKind.JOB,
    EventKind.JUDGEHOST,
    EventKind.ALERT,
    EventKind.BALLOON,
    EventKind.PRINTOUT,
    EventKind.REVIEW,
    EventKind.TASK,
}


class Feeds:
    def __init__(self) -> None:
        self.is_open = False  # without a running hub, nothing would end a wait
        # What a feed's readers share. It goes with the last of them.
        self.followers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self.position = 0
        self._marks: dict[tuple[int | None, str | int], int] = {}
        self._news = threading.Condition()

    def note(self, batch: list[tuple[int, events.Change]]) -> None:
        """The next events of the log."""
        if self.followers:
            self._mark(batch)
        with self._news:
            self.position = batch[-1][0]
            self._news.notify_all()

    def latest(self, contest_key: int, *topics: str | int) -> int:
        """The last event on these topics. A team's key is the topic of its submissions."""
        return max(self._marks.get((key, it), 0) for key in (contest_key, None) for it in topics)

    def wait(self, position: int, timeout_s: float) -> None:
        with self._news:
            self._news.wait_for(lambda: self.position > position or not self.is_open, timeout_s)

    def open(self) -> None:
        self.is_open = True

    def close(self) -> None:
        with self._news:
            self.is_open = False
            self._news.notify_all()

    def _mark(self, batch: list[tuple[int, events.Change]]) -> None:
        last = batch[-1][0]
        submissions = set()
        for _, change in batch:
            if change.contest_id is None and change.kind is not EventKind.ACCOUNT:
                continue
            if change.submission_id:
                submissions.add(change.submission_id)
            if change.submission_id or change.kind is EventKind.REVIEW:
                self._marks[change.contest_id, RESULTS] = last
            elif change.kind not in UNSHOWN_KINDS:
                self._marks[change.contest_id, SETUP] = last
            if change.kind in _ACCESS_KINDS:
                self._marks[change.contest_id, ACCESS] = last
        for team in teams_of(submissions) if submissions else ():
            self._marks[None, team] = last

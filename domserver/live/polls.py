"""Judgehosts' idle slots, which wait here for work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from domserver import clock
from domserver.queries.judging import WaitingWork, waiting_work
from domserver.storage.models.queue import Lane
from judgehost.contract.messages import Claim

_WOKEN_AT_ONCE = 100  # for one kind of work


@dataclass(eq=False)
class Poll:
    judgehost_id: int
    offer: Claim
    host_name: str | None = None
    lanes: set[Lane] = field(default_factory=lambda: set(Lane))
    woken: threading.Event = field(default_factory=threading.Event)


class LongPolls:
    def __init__(self) -> None:
        self._polls: dict[Poll, None] = {}
        self.is_open = True

    @contextmanager
    def open(self, poll: Poll) -> Iterator[Poll]:
        self._polls[poll] = None
        if not self.is_open:
            poll.woken.set()
        try:
            yield poll
        finally:
            del self._polls[poll]

    def wake_for_waiting_work(self) -> bool:
        """One poll for each job."""
        has_woken = False
        for work in waiting_work(min(len(self._polls), _WOKEN_AT_ONCE)) if self._polls else ():
            for poll in self._suited(work)[: work.jobs]:
                poll.woken.set()
                has_woken = True
        return has_woken

    def wake_hosts(self, names: set[str]) -> None:
        """So that they ask again, and hear of their new lanes."""
        for poll in list(self._polls):
            if poll.host_name in names:
                poll.woken.set()

    def close(self) -> None:
        self.is_open = False
        for poll in list(self._polls):
            poll.woken.set()

    def _suited(self, work: WaitingWork) -> list[Poll]:
        """Those with the data first, then the newest, as the likeliest to be still connected."""
        now, verdicts = clock.now(), dict[int, bool]()
        for poll in (polls := [it for it in reversed(list(self._polls)) if not it.woken.is_set()]):
            if poll.judgehost_id not in verdicts:  # a host's slots all offer the same
                verdicts[poll.judgehost_id] = (
                    work.lane in poll.lanes
                    and work.suits(poll.offer)
                    and not work.avoids(poll.judgehost_id, now)
                )
        suited = (it for it in polls if verdicts[it.judgehost_id])
        return sorted(suited, key=lambda it: work.manifest not in it.offer.cached)

"""Judgehosts' idle slots, which wait here for work."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from domserver import clock
from domserver.queries.judging import WaitingWork, waiting_work
from domserver.storage.models.queue import Lane
from judgehost.contract.messages import Claim

_FEW = 4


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
        """One poll for each job. Jobs are counted further only when there are polls for them."""
        if not self._polls:
            return False
        woken = self._wake(waiting_work(_FEW), done=0)
        if _FEW in woken:
            self._wake(waiting_work(len(self._polls)), done=_FEW)
        return any(woken)

    def wake_hosts(self, names: set[str]) -> None:
        """So that they ask again, and hear of their new lanes."""
        for poll in list(self._polls) if names else ():
            if poll.host_name in names:
                poll.woken.set()

    def close(self) -> None:
        self.is_open = False
        for poll in list(self._polls):
            poll.woken.set()

    def _wake(self, waiting: list[WaitingWork], done: int) -> list[int]:
        """Hosts with the data go first, then the newest polls, as the likeliest to be connected."""
        by_host: dict[int, list[Poll]] = defaultdict(list)
        for poll in reversed(list(self._polls)) if waiting else ():
            by_host[poll.judgehost_id].append(poll)
        now, counts = clock.now(), []
        for work in (it for it in waiting if it.jobs > done and not it.hold):
            hosts = [
                polls
                for key, polls in by_host.items()  # a host's newest poll has its latest offer
                if work.suits(polls[0].offer)
                and work.lane in polls[0].lanes
                and not work.avoids(key, now)
            ]
            hosts.sort(key=lambda polls: work.manifest not in polls[0].offer.cached)
            asleep = (poll for polls in hosts for poll in polls if not poll.woken.is_set())
            chosen = list(islice(asleep, work.jobs - done))
            for poll in chosen:
                poll.woken.set()
            counts.append(len(chosen))
        return counts

"""Judgehosts' idle slots, which wait here for work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from domserver.queries.judging import waiting_work
from judgehost.contract.messages import Claim


class LongPolls:
    def __init__(self) -> None:
        self._polls: dict[threading.Event, Claim] = {}
        self.is_open = True

    @contextmanager
    def open(self, offer: Claim) -> Iterator[threading.Event]:
        woken = threading.Event()
        self._polls[woken] = offer
        if not self.is_open:
            woken.set()
        try:
            yield woken
        finally:
            del self._polls[woken]

    def wake_for_waiting_work(self) -> bool:
        """One poll for each job. The newest goes first, as the likeliest to be still connected."""
        has_woken = False
        for work in waiting_work() if self._polls else ():
            polls = reversed(list(self._polls.items()))
            suited = [woken for woken, offer in polls if not woken.is_set() and work.suits(offer)]
            for woken in suited[: work.jobs]:
                woken.set()
                has_woken = True
        return has_woken

    def close(self) -> None:
        self.is_open = False
        for woken in list(self._polls):
            woken.set()

"""Judgehosts' idle slots, which wait here for work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from domserver.queries.judging import waiting_work
from judgehost.contract.messages import Claim


class LongPolls:
    """A woken poll is only told to ask again. A host that has gone away so never gets a lease."""

    def __init__(self) -> None:
        self._polls: dict[threading.Event, Claim] = {}
        self._closed = False

    @contextmanager
    def open(self, offer: Claim) -> Iterator[threading.Event]:
        woken = threading.Event()
        self._polls[woken] = offer
        if self._closed:
            woken.set()
        try:
            yield woken
        finally:
            del self._polls[woken]

    def wake_for_waiting_work(self) -> None:
        """One poll for each job. The newest goes first, as the likeliest to be still connected."""
        if not self._polls:
            return
        for work in waiting_work():
            polls = reversed(list(self._polls.items()))
            suited = [woken for woken, offer in polls if not woken.is_set() and work.suits(offer)]
            for woken in suited[: work.jobs]:
                woken.set()

    def close(self) -> None:
        self._closed = True
        for woken in list(self._polls):
            woken.set()

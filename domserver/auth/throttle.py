"""Slows guessing down without ever locking anyone out."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from cachetools import TTLCache

from domserver.errors import RefusedError

FORGET_AFTER_S = 600
MAX_WAIT_S = 15


class ThrottledError(RefusedError):
    status = 429

    def __init__(self, what: str = "wrong passwords", when: str = "a moment") -> None:
        super().__init__(f"Too many {what} from this address. Try again in {when}.")


@dataclass
class Guesser:
    failures: int = 0
    turn: threading.Lock = field(default_factory=threading.Lock)


class Throttle:
    """Attempts with one key take turns. Past the free failures, a wrong one holds its turn longer.

    The right password is still checked, so a guesser only delays its owner.
    """

    def __init__(self, free_failures: int, pause_s: float) -> None:
        self._free_failures = free_failures
        self._pause_s = pause_s
        self._guessers: TTLCache[Hashable, Guesser] = TTLCache(200_000, FORGET_AFTER_S)
        self._lock = threading.Lock()

    def is_active(self, key: Hashable) -> bool:
        guesser = self._known(key)
        return guesser is not None and guesser.failures > self._free_failures

    def is_idle(self, key: Hashable) -> bool:
        guesser = self._known(key)
        return guesser is None or not (guesser.failures or guesser.turn.locked())

    @contextmanager
    def turn(self, key: Hashable) -> Iterator[None]:
        lock = self._guesser(key).turn
        if not lock.acquire(timeout=MAX_WAIT_S):
            raise ThrottledError
        try:
            yield
        finally:
            lock.release()

    def fail(self, key: Hashable) -> None:
        guesser = self._guesser(key)
        guesser.failures += 1
        with self._lock:
            self._guessers[key] = guesser  # restarts its time to live
        if self.is_active(key):
            time.sleep(self._pause_s)

    def _known(self, key: Hashable) -> Guesser | None:
        with self._lock:
            return self._guessers.get(key)

    def _guesser(self, key: Hashable) -> Guesser:
        with self._lock:
            return self._guessers.setdefault(key, Guesser())


class Quota:
    """So many registrations from one address in a period, in each server process."""

    def __init__(self, limit: int, period_s: int) -> None:
        self._limit, self._period_s = limit, period_s
        self._uses: TTLCache[Hashable, Iterator[int]] = TTLCache(200_000, period_s)
        self._lock = threading.Lock()

    def use(self, key: Hashable) -> None:
        with self._lock:
            if next(self._uses.setdefault(key, count(1))) > self._limit:
                raise ThrottledError("registrations", f"{self._period_s // 60} minutes")

"""When a contest, or one team's window in it, starts, freezes and ends."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple


class State(NamedTuple):
    """The instants that have passed."""

    started: int | None
    frozen: int | None
    ended: int | None
    thawed: int | None
    finalized: int | None

    @property
    def phase(self) -> str:
        passed = [name for name, instant in self._asdict().items() if instant is not None]
        if self.finalized and self.frozen and not self.thawed:
            return "finalized, frozen"
        return passed[-1] if passed else "waiting"


class Window(NamedTuple):
    """How one team's time differs from the contest's."""

    start: int | None = None
    duration: int | None = None
    extra_time: int = 0


@dataclass(frozen=True)
class Schedule:
    """Spans are in contest time, which stands still during an outage."""

    start: int | None
    duration: int
    freeze_duration: int | None = None
    thaw: int | None = None
    outages: tuple[tuple[int, int], ...] = ()  # in order, and not overlapping
    last_window_end: int | None = None
    finalized: int | None = None
    # Where the freeze stood when new times would have moved it later, and so shown its results.
    held_freeze: int | None = None

    @property
    def end(self) -> int | None:
        return self.instant_at(self.duration)

    @property
    def freeze(self) -> int | None:
        return min(filter(None, (self.planned_freeze, self.held_freeze)), default=None)

    @property
    def planned_freeze(self) -> int | None:
        if not self.freeze_duration:
            return None
        return self.instant_at(max(0, self.duration - self.freeze_duration))

    @property
    def last_end(self) -> int | None:
        """When the last team's time is over."""
        return self.end and max(self.end, self.last_window_end or 0)

    def state(self, now: int) -> State:
        return State._make([at if at is not None and at <= now else None for at in self._turns])

    @cached_property
    def _turns(self) -> State:
        thaw = self.freeze and self.thaw and max(self.thaw, self.last_end or 0)
        return State(self.start, self.freeze, self.last_end, thaw, self.finalized)

    def contest_time(self, instant: int, own_start: int | None = None) -> int:
        start = own_start or self.start or instant
        lost = sum(max(0, min(end, instant) - max(begin, start)) for begin, end in self.outages)
        return instant - start - lost

    def for_window(self, window: Window) -> "Schedule":
        """Extra time comes at the end, so it does not put the freeze off."""
        return replace(
            self,
            start=self.start and max(self.start, window.start or 0),
            duration=(window.duration or self.duration) + window.extra_time,
            freeze_duration=self.freeze_duration and self.freeze_duration + window.extra_time,
            last_window_end=None,
        )

    def instant_at(self, contest_time: int) -> int | None:
        if self.start is None:
            return None
        instant = self.start + contest_time
        for begin, end in self.outages:
            if begin < instant:
                instant += max(0, end - max(begin, self.start))
        return instant

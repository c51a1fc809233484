"""When a contest starts, freezes, ends and thaws."""

from dataclasses import dataclass
from typing import NamedTuple


class State(NamedTuple):
    """The instants that have passed."""

    started: int | None
    frozen: int | None
    ended: int | None
    thawed: int | None

    @property
    def phase(self) -> str:
        passed = [name for name, instant in self._asdict().items() if instant is not None]
        return passed[-1] if passed else "waiting"


@dataclass(frozen=True)
class Schedule:
    start: int | None
    duration: int
    freeze_duration: int | None = None
    thaw: int | None = None

    @property
    def end(self) -> int | None:
        return None if self.start is None else self.start + self.duration

    @property
    def freeze(self) -> int | None:
        return self.end - self.freeze_duration if self.end and self.freeze_duration else None

    def state(self, now: int) -> State:
        # A thaw is void if the contest has since been moved past it.
        thaw = self.thaw if self.freeze and self.end and (self.thaw or 0) >= self.end else None
        instants = (self.start, self.freeze, self.end, thaw)
        return State(*(at if at is not None and at <= now else None for at in instants))

    def contest_time(self, instant: int) -> int:
        return instant - (instant if self.start is None else self.start)

"""Slots: each is a physical core, on which one program runs at a time."""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from judgehost.contract.settings import SettingsError
from judgehost.host.topology import Core, physical_cores
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.reservations import reserve_each

log = logging.getLogger(__name__)

# A slot that was busy more lately than this is probably just fetching its next submission.
_SETTLED_S = 0.05
_CANCEL_CHECK_S = 0.05
_RECALL_S = 1.0


class Loan:
    """An idle slot's core, until the `with` block ends or a submission needs it."""

    def __init__(self, slots: "Slots", core: int, awaited: bool) -> None:
        self.core = core
        self.recalled = threading.Event()
        self.awaited = awaited  # a submission lets it end first
        self.ended = threading.Event()
        self._slots = slots

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._slots.end_loan(self)
        self.ended.set()


class Slots:
    def __init__(self, cores: Sequence[int]) -> None:
        self.cores = tuple(cores)
        self._freed = threading.Condition()
        self._idle_since = dict.fromkeys(reversed(cores), time.monotonic())
        self._loans: dict[int, Loan] = {}
        self._line: list[object] = []

    @classmethod
    def on_every_core(cls) -> Self:
        return cls([core.cpus[0] for core in physical_cores()])

    @contextmanager
    def own(self, cancelled: threading.Event) -> Iterator[int]:
        """A core for one submission. It waits for other submissions, and recalls a loan."""
        with self._freed:
            self._wait_in_line(cancelled)
            core = min(reversed(self._idle_since), key=lambda it: it in self._loans)
            del self._idle_since[core]
            if loan := self._loans.pop(core, None):
                loan.recalled.set()
        try:
            if loan and loan.awaited:
                loan.ended.wait(_RECALL_S)
            yield core
        finally:
            with self._freed:
                self._idle_since[core] = time.monotonic()
                self._freed.notify_all()

    def _wait_in_line(self, cancelled: threading.Event) -> None:
        """Or a thread that frees a core and wants one again would always be first."""
        self._line.append(place := object())
        try:
            while not (self._idle_since and self._line[0] is place):
                self._freed.wait(_CANCEL_CHECK_S)
                if cancelled.is_set():
                    raise CancelledError
        finally:
            self._line.remove(place)
            self._freed.notify_all()

    def borrow(self, idle_s: float = _SETTLED_S, awaited: bool = False) -> Loan | None:
        """A core that no submission has owned for that long, if there is one."""
        with self._freed:
            for core, since in self._idle_since.items():
                if core not in self._loans and time.monotonic() - since >= idle_s:
                    self._loans[core] = Loan(self, core, awaited)
                    return self._loans[core]
        return None

    def end_loan(self, loan: Loan) -> None:
        with self._freed:
            if self._loans.get(loan.core) is loan:
                del self._loans[loan.core]

    def recall_loans(self) -> None:
        with self._freed:
            for loan in self._loans.values():
                loan.recalled.set()


class Layout(NamedTuple):
    slots: list[int]  # a logical processor for each; its SMT siblings idle
    housekeeping: set[int]  # empty if there is no core to spare


@contextmanager
def reserve_cores(cores: Sequence[Core], count: int | None) -> Iterator[Layout]:
    """Takes cores that no other judgehost of the machine has, as long as there are such."""
    ordinary = [core for core in cores if not core.isolated]
    count = count or len(cores) - len(ordinary) or max(len(cores) - 1, 1)
    if count > len(cores):
        raise SettingsError(
            f"{count} slots need as many physical cores, and this process may use {len(cores)}. "
            "Programs that share a core slow each other down, so ask for fewer slots."
        )
    # From the top, since the first core gets most of the machine's interrupts.
    ranked = sorted(cores, key=lambda core: (core.isolated, core.cpus), reverse=True)
    by_number = {core.siblings[0]: core for core in ranked}
    with ExitStack() as held:
        chosen = []
        for reservation in islice(reserve_each("core", by_number), count):
            held.callback(reservation.release)
            chosen.append(by_number[reservation.number])
        # The search passed over these, so they are other judgehosts'.
        reached = ranked.index(chosen[-1]) if len(chosen) == count else len(ranked)
        taken = [core for core in ranked[:reached] if core not in chosen]
        if shared := taken[: count - len(chosen)]:
            log.warning("Sharing %d core(s) with another judgehost: times will vary.", len(shared))
        spare = (core for core in ordinary if core not in chosen and core not in taken)
        yield Layout(
            slots=[core.cpus[0] for core in chosen + shared],
            housekeeping={cpu for core in spare for cpu in core.cpus},
        )


@contextmanager
def open_slots(count: int | None) -> Iterator[Slots]:
    """Meanwhile this process keeps off the slots' cores, if there are others."""
    with reserve_cores(physical_cores(), count) as layout:
        before = os.sched_getaffinity(0)
        _move_threads(layout.housekeeping or before)
        try:
            yield Slots(layout.slots)
        finally:
            _move_threads(before)


def _move_threads(cpus: set[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cpus)

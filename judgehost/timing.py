"""When a run is too slow, and when it deserves another try."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from judgehost.contract.messages import RunRecord, TestResult
from judgehost.contract.problem import Limits
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.counters import Event
from judgehost.sandbox.interface import Outcome, RunLimits, SandboxError

MAX_RUNS = 3
NEAR_MISS = 1.1
# The counter sees neither system calls nor waits for memory, so the CPU time is bounded as well.
_CPU_FACTOR_WHEN_COUNTING = 3
_STARVED_SHARE = 0.25  # of a run's time on the clock
_FRESH_READING_S = 0.05


class Startup(NamedTuple):
    """What a language's runtime takes before a program does anything."""

    cpu_s: float
    instructions: int

    @classmethod
    def least_of(cls, outcomes: Sequence[Outcome]) -> Self:
        """Noise only ever adds, and what it added here would be given to every team."""
        cpu_s = round(min(it.cpu_s for it in outcomes), 6)
        return cls(cpu_s, min(it.instructions or 0 for it in outcomes))


NO_STARTUP = Startup(0, 0)


@dataclass(frozen=True)
class Clock:
    """A problem's time limit, as one core applies it."""

    limits: Limits
    core: int | None = None
    counter: Event | None = None
    run_on_factor: float = 1  # verification wants to see a slow run get this far past the limit
    startup: Startup = NO_STARTUP

    @property
    def _cpu_limit_s(self) -> float:
        return self.limits.time_s * (_CPU_FACTOR_WHEN_COUNTING if self.limits.instructions else 1)

    @property
    def cpu_kill_s(self) -> float:
        return max(1.2 * self._cpu_limit_s + 0.1, self.run_on_factor * self.limits.time_s)

    @property
    def wall_limit_s(self) -> float:
        return 3 * (self._cpu_limit_s + self.startup.cpu_s) + 1

    def kill_limits(self, waiting_s: float = 0) -> RunLimits:
        """The limit decides. The kill comes later, so the jury sees how far over a run was."""
        cpu_s = self.cpu_kill_s + self.startup.cpu_s
        return RunLimits(
            cpu_s=cpu_s,
            wall_s=max(self.wall_limit_s, 1.25 * cpu_s) + waiting_s,
            memory_mib=self.limits.memory_mib,
            file_mib=self.limits.output_mib,
            core=self.core,
            counter=self.counter,
        )

    def charged(self, outcome: Outcome) -> Outcome:
        """The team's share of a run, which is what decides and is reported."""
        counted = outcome.instructions
        return outcome._replace(
            cpu_s=max(outcome.cpu_s - self.startup.cpu_s, 0),
            instructions=counted and max(counted - self.startup.instructions, 0),
        )

    def excess(self, outcome: Outcome) -> str | None:
        """Says how the run computed for too long, if it did."""
        return self._excess_instructions(outcome) or (
            f"The program used more than {self._cpu_limit_s:g} s of CPU time."
            if outcome.cpu_s > self._cpu_limit_s
            else None
        )

    def is_near_miss(self, outcome: Outcome) -> bool:
        is_close = self._cpu_limit_s < outcome.cpu_s <= NEAR_MISS * self._cpu_limit_s
        return is_close and not self._excess_instructions(outcome)

    def _excess_instructions(self, outcome: Outcome) -> str | None:
        allowed, counted = self.limits.instructions, outcome.instructions
        if not allowed:
            return None
        if counted is None:
            raise SandboxError("the problem limits instructions, and the run's were not counted")
        if counted <= allowed:
            return None
        return (
            f"The program executed {counted:,} instructions of {allowed:,} allowed: "
            f"{self.limits.time_s * counted / allowed:.3f} s at the reference speed."
        )


class Attempt(NamedTuple):
    """One run on a test."""

    result: TestResult
    out_of_wall_time: bool = False  # before its CPU time had decided
    if_in_time: TestResult | None = None  # for a near miss: its result but for the CPU time
    explained_cpu_s: float = 0  # of all its passes, and of the jury's side


class Repeater:
    """Runs a test again where the host's noise may have decided it."""

    def __init__(self, core: int | None) -> None:
        self._core = core
        self._read_at = -_FRESH_READING_S
        self._busy_s = 0.0

    def settle(self, run: Callable[[], Attempt]) -> TestResult:
        # The kernel's table is slow to read beside a tiny test, and only long waits matter.
        if time.monotonic() - self._read_at >= _FRESH_READING_S:
            self._read_at, self._busy_s = time.monotonic(), busy_s(self._core)
        first = run()
        if not (first.if_in_time or self._was_starved(first)):
            return first.result
        attempts = [first]
        while len(attempts) < MAX_RUNS and attempts[-1].result.verdict is Verdict.TLE:
            attempts.append(run())
        return _combine(attempts)

    def _was_starved(self, attempt: Attempt) -> bool:
        if not attempt.out_of_wall_time:
            return False
        used_by_others_s = busy_s(self._core) - self._busy_s - attempt.explained_cpu_s
        return used_by_others_s > _STARVED_SHARE * attempt.result.wall_s


def _combine(attempts: list[Attempt]) -> TestResult:
    results = [attempt.result for attempt in attempts]
    best = deciding = results[-1]
    if best.verdict is Verdict.TLE:
        # The CPU time of a run that the wall limit cut short is not that of the program.
        best = deciding = min(
            attempts, key=lambda it: (it.out_of_wall_time, it.result.cpu_s)
        ).result
    else:
        for index, hidden in reversed(list(enumerate(it.if_in_time for it in attempts))):
            if hidden and hidden.verdict not in (Verdict.AC, Verdict.TLE):
                deciding = results[index] = hidden
    runs = tuple(
        RunRecord(verdict=it.verdict, cpu_s=it.cpu_s, wall_s=it.wall_s, memory_kib=it.memory_kib)
        for it in results
    )
    return replace(deciding, cpu_s=best.cpu_s, wall_s=best.wall_s, runs=runs)


def busy_s(core: int | None) -> float:
    """How long the processor has worked since boot, or been kept from us by a hypervisor."""
    for line in Path("/proc/stat").read_text().splitlines():
        if line.startswith(f"cpu{core} "):
            user, nice, system, _, _, irq, softirq, steal = map(int, line.split()[1:9])
            return (user + nice + system + irq + softirq + steal) / os.sysconf("SC_CLK_TCK")
    return 0

"""What verifying a problem found. The server stores it as JSON, so a new field needs a default."""

from decimal import Decimal

from msgspec import Struct

from judgehost.contract.verdicts import Verdict


class TimedRun(Struct, frozen=True):
    solution: str
    test: str
    cpu_s: float
    was_stopped: bool  # it would have taken longer


class Margins(Struct, frozen=True):
    slowest_accepted: TimedRun | None
    fastest_too_slow: TimedRun | None  # the slowest test of the solution that comes closest


class GroupOutcome(Struct, frozen=True):
    verdict: Verdict
    score: Decimal | None = None


class SolutionCheck(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    language: str | None = None
    skipped: str | None = None  # why it was not run
    verdict: Verdict | None = None
    score: Decimal | None = None
    groups: dict[str, GroupOutcome] = {}
    cpu_s: tuple[float, ...] = ()  # of each test that ran
    time_limit_s: float | None = None  # in its language
    faults: tuple[str, ...] = ()  # the expectations that it did not meet


class Verification(Struct, frozen=True, kw_only=True, omit_defaults=True):
    time_limit_s: float | None  # None: it is missing, and could not be derived
    time_limit_is_derived: bool = False
    margins: Margins = Margins(None, None)
    groups: tuple[str, ...] = ()  # the columns of the table of solutions
    solutions: tuple[SolutionCheck, ...] = ()
    checked_inputs: int = 0
    faults: tuple[str, ...] = ()  # of the package, beside those of single solutions
    warnings: tuple[str, ...] = ()

    @property
    def is_sound(self) -> bool:
        return not self.faults and not any(solution.faults for solution in self.solutions)

"""What verification needs besides the problem. Judging needs none of it."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct, structs

from judgehost.contract.problem import Blob, File, Problem, Program, TestCase
from judgehost.contract.verdicts import Verdict


class InputValidator(Struct, frozen=True, omit_defaults=True):
    """Reads an input on stdin. An ICPC program accepts with 42, and a testlib one with 0."""

    program: Program
    # "ctd" and "viva" are grammars for Checktestdata and VIVA. "unknown": in no known language.
    kind: Literal["program", "ctd", "viva", "unknown"] = "program"


class InputCase(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    input: Blob
    args: tuple[str, ...] = ()  # for each validator that has no entry below
    args_by_validator: dict[str, tuple[str, ...]] = {}
    files: tuple[File, ...] = ()  # for the validator's working folder
    is_valid: bool = True  # if not, some validator must reject it

    def args_for(self, validator: InputValidator) -> tuple[str, ...]:
        return self.args_by_validator.get(validator.program.name, self.args)


class OutputCase(Struct, frozen=True):
    """An output that the problem's validators must accept, or must reject."""

    test: TestCase
    output: Blob
    is_valid: bool


class Expectation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a jury solution must do. None asks nothing."""

    source: str  # where the package says so
    tests: tuple[str, ...] | None = None  # those that the next five concern; None: all
    permitted: tuple[Verdict, ...] | None = None  # every test has one of these
    required: tuple[Verdict, ...] | None = None  # some test has one of these
    message: str | None = None  # some test's message holds this
    must_fit: bool = False  # its slowest test bounds the time limit from below
    must_exceed: bool = False  # its slowest test bounds the time limit from above
    is_lazy: bool = False  # `permitted` concerns only the tests that run until the rest is met
    verdicts: tuple[Verdict, ...] | None = None  # the grade has one of these; may hold CE
    group: str = ""  # whose score is meant; "" is the whole
    score: tuple[Decimal, Decimal] | None = None  # an inclusive range
    partial: bool = False  # it is not rejected outright, and scores less than the maximum


class JurySolution(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str  # such as "accepted/a.py"
    files: tuple[File, ...]
    language: str | None = None  # may be one that no host has; None: guess from the files
    entry_point: str | None = None
    expectations: tuple[Expectation, ...] = ()

    @property
    def must_exceed(self) -> bool:
        return any(it.must_exceed for it in self.expectations)


class Timing(Struct, frozen=True, kw_only=True):
    accepted_factor: float = 2.0  # the limit is at least this times the slowest run that must fit
    too_slow_factor: float = 1.5  # a solution that must exceed it takes this times the limit
    resolution_s: float = 1.0


class Alternative(Struct, frozen=True):
    """The other reading of an ambiguous package."""

    description: str
    validators: tuple[Program, ...]

    def applied_to(self, problem: Problem) -> Problem:
        return structs.replace(problem, validators=self.validators)


class Checks(Struct, frozen=True, kw_only=True, omit_defaults=True):
    input_validators: tuple[InputValidator, ...] = ()
    inputs: tuple[InputCase, ...] = ()  # empty without input validators
    outputs: tuple[OutputCase, ...] = ()
    solutions: tuple[JurySolution, ...] = ()
    timing: Timing = Timing()
    alternative: Alternative | None = None

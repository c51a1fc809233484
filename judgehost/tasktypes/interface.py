"""What every task type offers. The judge decides which tests run, where, and how often."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from judgehost.cache import Fetch
from judgehost.checkers.jury import JuryProgram
from judgehost.checkers.outputs import Pass
from judgehost.checkers.rulings import Ruling
from judgehost.contract.messages import MAX_EXCERPT_BYTES, MAX_RUN_OUTPUT_BYTES
from judgehost.contract.problem import Problem, TestCase
from judgehost.contract.runs import RunPlan
from judgehost.programs.building import Executable
from judgehost.sandbox.capture import Captured
from judgehost.timing import Attempt


class Assignment(NamedTuple):
    """One submission, with all its programs built. The cores that test it share this."""

    problem: Problem
    submission: Executable  # for an output-only problem, just the folder of its files
    validators: Sequence[JuryProgram]
    peer: JuryProgram | None  # the interactor or the manager
    fetch: Fetch
    test_run: RunPlan | None = None

    @property
    def kept_bytes(self) -> int:
        """Of each of the submission's streams."""
        return MAX_RUN_OUTPUT_BYTES if self.test_run else MAX_EXCERPT_BYTES

    @property
    def shown_to_validators(self) -> Path | None:
        return self.submission.folder if self.problem.validators_see_submission else None


class Played(NamedTuple):
    """One run of the submission."""

    captured: Captured
    rule: Callable[[], Ruling]  # asked only if the run itself earns no verdict
    output: bytes = b""  # the starts of its streams
    errors: bytes = b""
    was_rejected_first: bool = False  # so whatever it did next does not count
    peer_cpu_s: float = 0


Play = Callable[[Pass], Played]


class TaskType(Protocol):
    """Opened for one submission on one core, with boxes of its own."""

    def run(self, test: TestCase) -> Attempt:
        """May be asked for a test again. Raises if the host or the jury's programs fail."""

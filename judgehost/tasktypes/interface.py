"""What every task type offers. The judge decides which tests run, where, and how often."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from judgehost.contract.problem import Blob, Problem, TestCase
from judgehost.programs.building import Executable
from judgehost.timing import Attempt


class Assignment(NamedTuple):
    """One submission, with all its programs built. The cores that test it share this."""

    problem: Problem
    submission: Executable
    validators: Sequence[tuple[str, Executable]]  # each with its name
    fetch: Callable[[Blob], Path]


class TaskType(Protocol):
    """Opened for one submission on one core, with boxes of its own."""

    def run(self, test: TestCase) -> Attempt:
        """May be asked for a test again. Raises if the host or the jury's programs fail."""

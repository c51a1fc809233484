"""The program reads a test on standard input, and validators judge what it printed."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from judgehost.cache import load_into_memory
from judgehost.checkers.custom import Validator, ValidatorError, open_validator
from judgehost.checkers.default import find_difference
from judgehost.context import Context
from judgehost.contract.grading import run_verdict
from judgehost.contract.messages import MAX_EXCERPT_BYTES, TestResult
from judgehost.contract.problem import TestCase
from judgehost.contract.text import printable
from judgehost.contract.validator_flags import parse_validator_flags
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.capture import Sink, capture, describe_status
from judgehost.sandbox.interface import Box, Outcome, View
from judgehost.tasktypes.interface import Assignment
from judgehost.timing import Attempt, Clock


@contextmanager
def open_batch(context: Context, assignment: Assignment, clock: Clock) -> Iterator["Batch"]:
    with ExitStack() as boxes:
        validators = [
            boxes.enter_context(open_validator(context, name, executable, clock.limits))
            for name, executable in assignment.validators
        ]
        box = boxes.enter_context(context.sandbox.box(View(assignment.submission.folders())))
        command = assignment.submission.command(clock.limits.memory_mib)
        yield Batch(context, assignment, clock, box, command, validators)


@dataclass(frozen=True)
class Batch:
    context: Context
    assignment: Assignment
    clock: Clock
    box: Box
    command: Sequence[str]
    validators: Sequence[Validator]

    def run(self, test: TestCase) -> Attempt:
        test_input = self.assignment.fetch(test.input)
        load_into_memory(test_input)
        output = self.context.folder / "output"
        output.unlink(missing_ok=True)
        with output.open("xb") as file:
            output.chmod(0o444)
            stdout, stderr = Sink(MAX_EXCERPT_BYTES, file), Sink(MAX_EXCERPT_BYTES)
            outcome, too_much_output = capture(
                self.box,
                self.command,
                self.clock.kill_limits(),
                stdin=test_input,
                stdout=stdout,
                stderr=stderr,
                output_bytes=self.clock.limits.output_mib << 20,
                cancelled=self.context.cancelled,
            )

        def result(excess: str | None) -> TestResult:
            verdict = run_verdict(
                over_cpu_limit=excess is not None,
                out_of_memory=outcome.out_of_memory,
                over_wall_limit=outcome.out_of_wall_time,
                over_output_limit=too_much_output or outcome.status == -signal.SIGXFSZ,
                bad_exit=outcome.status != 0,
            )
            if verdict:
                fault: str | None = excess or self._explain(verdict, outcome)
            else:
                fault = self._validate(test, test_input, output)
                verdict = Verdict.AC if fault is None else Verdict.WA
            failed = verdict is not Verdict.AC
            return TestResult(
                name=test.name,
                verdict=verdict,
                cpu_s=round(outcome.cpu_s, 6),
                wall_s=round(outcome.wall_s, 6),
                memory_kib=outcome.memory_kib,
                instructions=outcome.instructions,
                message=fault or "",
                output=printable(stdout.head, MAX_EXCERPT_BYTES) if failed else "",
                error_output=printable(stderr.head, MAX_EXCERPT_BYTES) if failed else "",
            )

        if_in_time = result(None) if self.clock.is_near_miss(outcome) else None
        return Attempt(result(self.clock.excess(outcome)), outcome.out_of_wall_time, if_in_time)

    def _explain(self, verdict: Verdict, outcome: Outcome) -> str:
        if verdict is Verdict.MLE:
            return f"The program needed more than {self.clock.limits.memory_mib} MiB."
        if verdict is Verdict.OLE:
            return f"The program wrote more than {self.clock.limits.output_mib} MiB."
        if verdict is Verdict.RTE:
            return f"The program {describe_status(outcome.status)}."
        return f"The program had not ended after {outcome.wall_s:.1f} s on the clock."

    def _validate(self, test: TestCase, test_input: Path, output: Path) -> str | None:
        answer = self.assignment.fetch(test.answer)
        if not self.validators:
            with answer.open("rb") as expected, output.open("rb") as found:
                return find_difference(expected, found, parse_validator_flags(test.validator_args))
        try:
            faults = (
                validator.find_fault(test_input, answer, output, test.validator_args)
                for validator in self.validators
            )
            return next((fault for fault in faults if fault is not None), None)
        except ValidatorError as error:
            raise ValidatorError(f"on test {test.name}, {error}") from None

"""Runs a test's passes, mostly just one, and gives it its verdict."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass

from judgehost.checkers.jury import JuryError
from judgehost.checkers.outputs import Pass
from judgehost.checkers.rulings import NEXT_INPUT, Ruling
from judgehost.context import Context
from judgehost.contract.grading import run_verdict
from judgehost.contract.messages import TestResult
from judgehost.contract.problem import TestCase
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict
from judgehost.porter import write_for_boxes
from judgehost.sandbox.capture import describe_status
from judgehost.sandbox.interface import Outcome
from judgehost.tasktypes.interface import Assignment, Play, Played
from judgehost.timing import Attempt, Clock


@dataclass(frozen=True)
class Passes:
    context: Context
    assignment: Assignment
    clock: Clock
    play: Play

    def run(self, test: TestCase) -> Attempt:
        try:
            return self._attempt(test)
        except JuryError as error:
            raise JuryError(f"on test {test.name}, {error}") from None

    def _attempt(self, test: TestCase) -> Attempt:
        given = Pass(test, self.assignment.fetch(test.input))
        runs: list[Played] = []
        near_miss, used_s = None, 0.0
        while True:
            played = self.play(given)
            used_s += played.peer_cpu_s + played.captured.outcome.cpu_s
            outcome = self.clock.charged(played.captured.outcome)
            played = played._replace(captured=played.captured._replace(outcome=outcome))
            runs.append(played)
            excess = None if played.was_rejected_first else self.clock.excess(outcome)
            is_far_over = bool(excess) and not self.clock.is_near_miss(outcome)
            if excess and is_far_over:
                ruling, near_miss = Ruling(Verdict.TLE, excess), None
                break
            # A near miss plays on as if it had been in time: a repeat may show that it is.
            near_miss = near_miss or excess
            ruling = self._fault(played) or played.rule()
            if NEXT_INPUT not in ruling.feedback:
                break
            given = self._next_pass(test, ruling, len(runs))
        result = self._result(test, runs, ruling)
        late = self._result(test, runs, Ruling(Verdict.TLE, near_miss)) if near_miss else None
        return Attempt(
            result=late or result,
            out_of_wall_time=self._is_late(played) and not is_far_over,
            if_in_time=result if late else None,
            explained_cpu_s=used_s,
        )

    def _next_pass(self, test: TestCase, ruling: Ruling, done: int) -> Pass:
        if done >= self.assignment.problem.max_passes:
            raise JuryError(f"the validator asks for more passes than the {done} allowed")
        feedback = dict(ruling.feedback)
        next_input = write_for_boxes(self.context.folder / NEXT_INPUT, feedback.pop(NEXT_INPUT))
        return Pass(test, next_input, feedback)

    def _is_late(self, played: Played) -> bool:
        outcome = played.captured.outcome
        waited_s = outcome.wall_s - played.peer_cpu_s
        is_late = outcome.out_of_wall_time or waited_s > self.clock.wall_limit_s
        return is_late and not played.was_rejected_first

    def _fault(self, played: Played) -> Ruling | None:
        if played.was_rejected_first:
            return None
        outcome, too_much_output = played.captured
        verdict = run_verdict(
            over_cpu_limit=False,
            out_of_memory=outcome.out_of_memory,
            over_wall_limit=self._is_late(played),
            over_output_limit=too_much_output or outcome.status == -signal.SIGXFSZ,
            bad_exit=outcome.status != 0,
        )
        return Ruling(verdict, self._explain(verdict, outcome)) if verdict else None

    def _explain(self, verdict: Verdict, outcome: Outcome) -> str:
        if verdict is Verdict.MLE:
            return f"The program needed more than {self.clock.limits.memory_mib} MiB."
        if verdict is Verdict.OLE:
            return f"The program wrote more than {self.clock.limits.output_mib} MiB."
        if verdict is Verdict.RTE:
            return f"The program {describe_status(outcome.status)}."
        return f"The program had not ended after {outcome.wall_s:.1f} s on the clock."

    def _result(self, test: TestCase, runs: Sequence[Played], ruling: Ruling) -> TestResult:
        """Limits apply to each pass, so it shows the most that one of them used."""
        outcomes, last = [it.captured.outcome for it in runs], runs[-1]
        slowest = max(outcomes, key=lambda it: it.cpu_s)
        shows = ruling.verdict is not Verdict.AC or self.assignment.test_run
        was_stopped = self._is_late(last) or slowest.cpu_s >= self.clock.cpu_kill_s
        return TestResult(
            name=test.name,
            verdict=ruling.verdict,
            cpu_s=round(slowest.cpu_s, 6),
            wall_s=round(max(it.wall_s for it in outcomes), 6),
            memory_kib=max(it.memory_kib for it in outcomes),
            instructions=slowest.instructions,
            message=ruling.message,
            output=printable(last.output, self.assignment.kept_bytes) if shows else "",
            error_output=printable(last.errors, self.assignment.kept_bytes) if shows else "",
            difference=ruling.difference,
            score=ruling.score,
            fraction=ruling.fraction,
            was_stopped=was_stopped and ruling.verdict is Verdict.TLE,
        )

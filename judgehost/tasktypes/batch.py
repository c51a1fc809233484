"""The program reads a test and writes its output, as standard streams or as named files."""

from dataclasses import dataclass
from functools import partial

from judgehost.cache import load_into_memory
from judgehost.checkers.outputs import OutputChecker, Pass
from judgehost.checkers.rulings import Ruling
from judgehost.context import Context
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.capture import NO_INPUT, Sink, capture
from judgehost.tasktypes.interface import Played
from judgehost.tasktypes.submission import SubmissionBox


@dataclass(frozen=True)
class Batch:
    context: Context
    submission: SubmissionBox
    checker: OutputChecker

    def play(self, given: Pass) -> Played:
        assignment = self.submission.assignment
        problem = assignment.problem
        load_into_memory(given.input)
        launch, stderr = self.submission.launch(given.test, self._named_files(given))
        output = self.context.folder / "output"
        output.unlink(missing_ok=True)
        with output.open("xb") as file:
            output.chmod(0o444)
            stdout = Sink(assignment.kept_bytes, file)
            captured = capture(
                launch.box,
                launch.command,
                launch.limits,
                stdin=NO_INPUT if problem.input_file else given.input,
                stdout=stdout,
                stderr=stderr,
                output_bytes=launch.output_bytes,
                cancelled=self.context.cancelled,
            )
        captured, receipt = self.submission.conclude(captured, stderr, stdout.size)
        rule = partial(self.checker.check, given, output)
        if assignment.test_run and given.test.name in assignment.test_run.unchecked:
            rule = partial(Ruling, Verdict.AC)
        if problem.output_file and not receipt.is_delivered:
            rule = partial(Ruling, Verdict.WA, f"The program left no file {problem.output_file}.")
        return Played(captured, rule, stdout.head, receipt.errors)

    def _named_files(self, given: Pass) -> list[str]:
        problem, porter = self.submission.assignment.problem, self.submission.porter
        options = ["deliver", problem.output_file] if problem.output_file else []
        if porter and problem.input_file:
            porter.clear()
            is_written = problem.input_file == problem.output_file
            options += ["copy" if is_written else "link", porter.show(given.input)]
            options.append(problem.input_file)
        return options

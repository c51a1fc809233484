"""A submission's box, and the files that a test puts into it."""

import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from judgehost import porter
from judgehost.context import Context
from judgehost.contract.problem import Problem, TestCase
from judgehost.folders import place_in
from judgehost.porter import Launch, Porter, Receipt, ReceiptSink
from judgehost.sandbox.capture import Captured, Sink
from judgehost.sandbox.interface import Box, View
from judgehost.tasktypes.interface import Assignment
from judgehost.timing import Clock

_PROGRAM = "/box"


@dataclass(frozen=True)
class SubmissionBox:
    assignment: Assignment
    clock: Clock
    box: Box
    command: Sequence[str]
    porter: Porter | None  # None: the standard streams are all that it needs
    program: Path | None  # its own copy of the program's folder, for tests that bring files

    def launch(
        self,
        test: TestCase,
        options: Sequence[str] = (),
        arguments: Sequence[str] = (),
        waiting_s: float = 0,
    ) -> tuple[Launch, Sink]:
        """The sink is for its stderr. `options` are the porter's."""
        problem, limits = self.assignment.problem, self.clock.kill_limits(waiting_s)
        command, output_bytes = [*self.command, *arguments, *test.args], limits.file_mib << 20
        kept_bytes = self.assignment.kept_bytes
        if not self.porter:
            return Launch(self.box, command, limits, output_bytes), Sink(kept_bytes)
        if self.program:
            self._lay_out(self.program, test)
        copied = test.files if problem.allow_file_writing else ()
        copies = [word for it in copied for word in ("copy", f"{_PROGRAM}/{it.name}", it.name)]
        command = self.porter.command(["link-all", _PROGRAM, *copies, *options], command)
        # A box keeps its files in memory, but input and output are not to count as such.
        sizes = [it.blob.size for it in copied] + [test.answer.size * bool(problem.output_file)]
        room_mib = math.ceil(sum(sizes) / (1 << 20))
        limits = limits._replace(
            memory_mib=limits.memory_mib + room_mib, file_mib=max(limits.file_mib, room_mib)
        )
        launch = Launch(self.box, command, limits, output_bytes + porter.OVERHEAD_BYTES)
        return launch, ReceiptSink(kept_bytes + 1)

    def conclude(
        self, captured: Captured, errors: Sink, output_size: int
    ) -> tuple[Captured, Receipt]:
        """Counts the files that it wrote towards the output limit."""
        if not isinstance(errors, ReceiptSink):
            return captured, Receipt(errors.head, False, 0)
        receipt = errors.receipt(captured.outcome)
        total = output_size + errors.size - porter.OVERHEAD_BYTES + receipt.written_bytes
        too_much = captured.too_much_output or total > self.clock.limits.output_mib << 20
        return Captured(captured.outcome, too_much), receipt

    def _lay_out(self, folder: Path, test: TestCase) -> None:
        """The test's files replace the program's, so that it can import them too."""
        for entry in folder.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        for file in test.files:
            copy = shutil.copyfile(self.assignment.fetch(file.blob), place_in(folder, file.name))
            copy.chmod(0o555)
        built, given = self.assignment.submission.folder, {Path(it.name) for it in test.files}
        replaced = given.union(*(it.parents for it in given))
        for path in built.rglob("*"):
            name = path.relative_to(built)
            if path.is_file() and name not in replaced and given.isdisjoint(name.parents):
                place_in(folder, str(name)).hardlink_to(path)


def _needs_porter(problem: Problem) -> bool:
    has_files = any(test.files for test in problem.tests) or problem.allow_file_writing
    # Included code may come with data, which it opens in the working folder.
    may_have_data = any(included.main is None for included in problem.included)
    is_named = problem.input_file or problem.output_file
    return bool(has_files or may_have_data or is_named or problem.manager)


@contextmanager
def open_submission_box(
    context: Context, assignment: Assignment, clock: Clock
) -> Iterator[SubmissionBox]:
    problem, folders = assignment.problem, assignment.submission.folders()
    files = program = None
    if _needs_porter(problem):
        files = Porter(context)
        folders[porter.FOLDER] = files.folder
    if any(test.files for test in problem.tests):
        program = folders[_PROGRAM] = context.new_folder()
    command = assignment.submission.command(clock.limits.memory_mib)
    with context.sandbox.box(View(folders)) as box:
        yield SubmissionBox(assignment, clock, box, command, files, program)

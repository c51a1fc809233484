"""Nothing runs: the submitted files are the outputs."""

from collections.abc import Iterable

from judgehost.checkers.outputs import OutputChecker, Pass
from judgehost.checkers.rulings import Ruling
from judgehost.context import Context
from judgehost.contract.messages import MAX_EXCERPT_BYTES, SourceFile
from judgehost.contract.problem import Problem
from judgehost.contract.verdicts import Verdict
from judgehost.folders import place_in
from judgehost.porter import write_for_boxes
from judgehost.programs.building import Executable
from judgehost.sandbox.capture import Captured
from judgehost.sandbox.interface import Outcome
from judgehost.tasktypes.interface import Assignment, Played

_NO_RUN = Outcome(0, 0, 0, 0, out_of_memory=False, out_of_wall_time=False, instructions=0)


def store_outputs(context: Context, problem: Problem, files: Iterable[SourceFile]) -> Executable:
    """Only the files that some test asks for."""
    folder, wanted = context.new_folder(), {test.output_name for test in problem.tests}
    for file in files:
        if file.name in wanted:
            write_for_boxes(place_in(folder, file.name), file.content)
    return Executable(folder, None)


def play_output(assignment: Assignment, checker: OutputChecker, given: Pass) -> Played:
    name = given.test.output_name or ""
    output = assignment.submission.folder / name
    if not output.is_file():
        missing = Ruling(Verdict.WA, f"The file {name} was not submitted.")
        return Played(Captured(_NO_RUN, False), lambda: missing)
    with output.open("rb") as file:
        start = file.read(MAX_EXCERPT_BYTES + 1)
    is_too_large = output.stat().st_size > assignment.problem.limits.output_mib << 20
    return Played(Captured(_NO_RUN, is_too_large), lambda: checker.check(given, output), start)

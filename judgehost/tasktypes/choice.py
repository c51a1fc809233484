"""Opens the task type that a problem asks for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from judgehost.checkers.jury import open_jury_box
from judgehost.checkers.outputs import open_output_checker
from judgehost.context import Context
from judgehost.tasktypes.batch import Batch
from judgehost.tasktypes.communication import Communication
from judgehost.tasktypes.interactive import Interactive
from judgehost.tasktypes.interface import Assignment, Play, TaskType
from judgehost.tasktypes.output_only import play_output
from judgehost.tasktypes.passes import Passes
from judgehost.tasktypes.submission import open_submission_box
from judgehost.timing import Clock


@contextmanager
def open_task_type(context: Context, assignment: Assignment, clock: Clock) -> Iterator[TaskType]:
    with ExitStack() as boxes:
        yield Passes(context, assignment, clock, _open(boxes, context, assignment, clock))


def _open(boxes: ExitStack, context: Context, assignment: Assignment, clock: Clock) -> Play:
    problem, shown = assignment.problem, assignment.shown_to_validators
    checker = boxes.enter_context(
        open_output_checker(context, problem, assignment.validators, assignment.fetch, shown)
    )
    if problem.output_only:
        return partial(play_output, assignment, checker)
    copies = [
        boxes.enter_context(open_submission_box(context, assignment, clock))
        for _ in range(problem.manager.processes if problem.manager else 1)
    ]
    if not assignment.peer:
        return Batch(context, copies[0], checker).play
    peer = boxes.enter_context(open_jury_box(context, assignment.peer, problem.limits, shown))
    if problem.manager:
        return Communication(context, copies, peer, problem.manager).play
    return Interactive(context, copies[0], peer, checker).play

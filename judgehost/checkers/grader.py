"""A legacy package's own grader, which gives a group its verdict and score."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from judgehost.checkers.jury import JuryProgram, open_jury_box
from judgehost.context import Context
from judgehost.contract.group_scores import RunGrader
from judgehost.contract.messages import GroupResult
from judgehost.contract.problem import Group, Limits
from judgehost.contract.verdicts import Verdict
from judgehost.porter import write_for_boxes
from judgehost.sandbox.capture import describe_status

_ANSWER = re.compile(
    rb"\s*(AC|WA|RTE|TLE|MLE|OLE)\s+([-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?\d{1,3})?)\s*"
)


@contextmanager
def open_grader(context: Context, grader: JuryProgram, limits: Limits) -> Iterator[RunGrader]:
    def run(group: Group, members: Sequence[tuple[Verdict, Decimal]]) -> GroupResult:
        lines = "".join(f"{verdict} {score:f}\n" for verdict, score in members)
        results = write_for_boxes(context.folder / "results", lines.encode())
        reply = box.run(group.grader_args, results)
        if reply.status != 0:
            raise reply.error(f"{describe_status(reply.status)} on group {group.name!r}")
        if not (answer := _ANSWER.fullmatch(reply.stdout)):
            raise reply.error(f"gave no verdict and score for group {group.name!r}")
        return GroupResult(group.name, Verdict(answer[1].decode()), Decimal(answer[2].decode()))

    with open_jury_box(context, grader, limits) as box:
        yield run

"""Runs the host's own small programs, which have to succeed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judgehost.context import Context
from judgehost.contract.problem import Limits
from judgehost.contract.text import printable
from judgehost.sandbox.capture import NO_INPUT, Sink, capture, describe_status
from judgehost.sandbox.counters import Event
from judgehost.sandbox.interface import Outcome, SandboxError, View

AMPLE = Limits(time_s=30, memory_mib=512)
SHOWN_BYTES = 1000
_KEPT_BYTES = 256 << 10


class Trial(NamedTuple):
    printed: str
    outcome: Outcome


def run_trial(
    context: Context,
    folders: Mapping[str, Path],
    command: Sequence[str],
    memory_mib: int = AMPLE.memory_mib,
    stdin: Path = NO_INPUT,
    counter: Event | None = None,
) -> Trial:
    limits = context.untimed_limits(AMPLE.time_s, memory_mib, AMPLE.output_mib)
    stdout, stderr = Sink(_KEPT_BYTES), Sink(SHOWN_BYTES)
    with context.sandbox.box(View(folders)) as box:
        outcome, _ = capture(
            box,
            command,
            limits._replace(counter=counter),
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            output_bytes=AMPLE.output_mib << 20,
            cancelled=context.cancelled,
        )
    if outcome.status != 0:
        printed = printable(stderr.head + stdout.head, SHOWN_BYTES)
        raise SandboxError(f"{command[0]} {describe_status(outcome.status)}: {printed}")
    return Trial(printable(stdout.head).strip(), outcome)

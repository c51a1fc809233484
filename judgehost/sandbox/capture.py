"""Runs a program to its end, and collects what it prints.

Output comes through pipes and is stored by the judgehost. So it is not charged to the program's
memory, its limit is exact, and a full disk is the host's error and not the program's.
"""

import fcntl
import os
import select
import signal
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from judgehost.sandbox.counters import Event
from judgehost.sandbox.interface import Box, Outcome, Run, RunLimits, Sandbox, Streams, View

NO_INPUT = Path(os.devnull)
_PIPE_BYTES = 1 << 20
_CANCEL_CHECK_MS = 10


class CancelledError(Exception):
    """The work is no longer wanted."""


class Sink:
    """Keeps the start of a stream, and copies all of it to a file if it has one."""

    def __init__(self, keep: int, file: BinaryIO | None = None) -> None:
        self.head = b""  # one byte more than `keep` shows that there was more
        self.size = 0
        self._keep = keep + 1
        self._file = file

    def write(self, data: bytes) -> None:
        self.head += data[: self._keep - len(self.head)]
        self.size += len(data)
        if self._file:
            self._file.write(data)


class Captured(NamedTuple):
    outcome: Outcome
    too_much_output: bool


def capture(
    box: Box,
    command: Sequence[str],
    limits: RunLimits,
    *,
    stdin: Path = NO_INPUT,
    stdout: Sink,
    stderr: Sink,
    output_bytes: int,
    cancelled: threading.Event,
) -> Captured:
    """`output_bytes` limits the two streams together."""
    with ExitStack() as readers:
        sinks: dict[int, Sink] = {}
        with ExitStack() as given:
            ends = [given.enter_context(stdin.open("rb", buffering=0)).fileno()]
            for sink in (stdout, stderr):
                reader, writer = os.pipe()
                readers.callback(os.close, reader)
                given.callback(os.close, writer)
                os.fchmod(writer, 0o622)  # so that the program can open /dev/stdout
                sinks[reader] = sink
                ends.append(writer)
            with suppress(PermissionError):  # the user's share of pipe memory is used up
                fcntl.fcntl(ends[1], fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            run = box.start(command, limits, Streams(*ends))
        within_limit = False
        try:
            within_limit = _pump(run, sinks, output_bytes, cancelled)
        finally:
            if not within_limit:
                run.kill()
            outcome = run.wait()
    return Captured(outcome, too_much_output=not within_limit)


def _pump(run: Run, sinks: dict[int, Sink], allowance: int, cancelled: threading.Event) -> bool:
    """Returns when the run has ended and its pipes are empty, or with False on too much output."""
    events = select.poll()
    for fd in (run.fileno(), *sinks):
        events.register(fd, select.POLLIN)
    running = True
    while (ready := events.poll(_CANCEL_CHECK_MS if running else 0)) or running:
        if cancelled.is_set():
            raise CancelledError
        for fd, event in ready:
            if fd not in sinks:
                running = False
                events.unregister(fd)
            elif event & select.POLLIN and (data := os.read(fd, 1 << 16)):
                sinks[fd].write(data)
                allowance -= len(data)
                if allowance < 0:
                    return False
            else:
                events.unregister(fd)
    return True


def can_count(sandbox: Sandbox, event: Event) -> bool:
    """By a trial run, since the processor, the kernel and the back end all have a say."""
    with sandbox.box(View({})) as box:
        outcome, _ = capture(
            box,
            ["/bin/true"],
            RunLimits(cpu_s=10, wall_s=30, memory_mib=64, file_mib=1, counter=event),
            stdout=Sink(0),
            stderr=Sink(0),
            output_bytes=0,
            cancelled=threading.Event(),
        )
    return bool(outcome.instructions)


def describe_status(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"

"""Programs that run at the same time, each in its own box, watched by one thread."""

import fcntl
import math
import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import FileIO
from typing import NamedTuple

from judgehost.porter import Launch
from judgehost.sandbox.capture import NO_INPUT, CancelledError, Captured, Sink
from judgehost.sandbox.interface import Run, Streams
from judgehost.tasktypes.interface import Played
from judgehost.timing import Clock

_PIPE_BYTES = 1 << 20
_TICK_MS = 10
_NOTICEABLE_SHARE = 0.25  # of the wall limit


class Pipe(NamedTuple):
    reader: FileIO
    writer: FileIO


@dataclass(eq=False)
class Party:
    run: Run
    errors: FileIO
    sink: Sink
    output_bytes: int
    deadline: float  # when its wall limit passes
    captured: Captured | None = None  # None while it runs
    was_killed: bool = False

    def kill(self) -> None:
        if not (self.captured or self.was_killed):
            self.was_killed = True
            self.run.kill()

    def listen(self) -> bool:
        """Returns whether there was anything to read."""
        is_full = self.sink.size > self.output_bytes
        data = self.errors.read(1 << 16)
        if data and not is_full:
            self.sink.write(data)
        if self.sink.size > self.output_bytes:
            self.kill()
        return bool(data)


class Conversation(ExitStack):
    """Leaving it ends whoever still runs."""

    def __init__(self, cancelled: threading.Event) -> None:
        super().__init__()
        self._cancelled = cancelled
        self._running: list[Party] = []
        self._discarded: list[FileIO] = []

    def pipe(self) -> Pipe:
        """Both ends stay open here, so nobody meets SIGPIPE, nor the end of input too early."""
        reader, writer = os.pipe()
        pipe = Pipe(self.enter_context(FileIO(reader)), self.enter_context(FileIO(writer, "w")))
        os.fchmod(writer, 0o666)  # so that programs can open /dev/stdin and /dev/stdout
        with suppress(PermissionError):  # the user's share of pipe memory is used up
            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        return pipe

    def start(
        self, launch: Launch, sink: Sink, stdin: FileIO | None = None, stdout: FileIO | None = None
    ) -> Party:
        """`sink` gets its stderr, and its stdout unless that is given."""
        errors = self.pipe()
        os.set_blocking(errors.reader.fileno(), False)
        ends = (
            stdin or self.enter_context(FileIO(NO_INPUT)),
            stdout or errors.writer,
            errors.writer,
        )
        run = launch.box.start(
            launch.command, launch.limits, Streams(*(it.fileno() for it in ends))
        )
        deadline = time.monotonic() + launch.limits.wall_s
        party = Party(run, errors.reader, sink, launch.output_bytes, deadline)
        self._running.append(party)
        self.callback(self._end, party)
        return party

    def discard(self, reader: FileIO) -> None:
        """From now on, whatever arrives there is dropped."""
        os.set_blocking(reader.fileno(), False)
        self._discarded.append(reader)

    def step(self) -> None:
        """Waits a moment, and records who has ended."""
        events = select.poll()
        for party in self._running:
            events.register(party.run.fileno(), select.POLLIN)
        for reader in (*self._discarded, *(party.errors for party in self._running)):
            events.register(reader, select.POLLIN)
        ready = dict(events.poll(_TICK_MS))
        if self._cancelled.is_set():
            raise CancelledError
        for reader in self._discarded:
            reader.read(1 << 16)
        for party in list(self._running):
            party.listen()
            if party.run.fileno() in ready:
                self._record(party)

    def wait(self, party: Party, deadline: float = math.inf) -> Captured:
        """Kills it at the deadline."""
        while not party.captured:
            if time.monotonic() >= deadline:
                party.kill()
            self.step()
        return party.captured

    def _record(self, party: Party) -> None:
        self._running.remove(party)
        outcome = party.run.wait()
        party.captured = Captured(outcome, False)
        while party.listen():
            pass
        party.captured = Captured(outcome, party.sink.size > party.output_bytes)

    def _end(self, party: Party) -> None:
        if party in self._running:
            party.kill()
            self._record(party)


def peers_deadline(submission: Captured, wall_deadline: float) -> float:
    """Until when the jury's side may go on once the submission has ended."""
    if submission.outcome.out_of_wall_time:
        return 0
    has_failed = submission.outcome.status != 0 or submission.too_much_output
    return wall_deadline if has_failed else math.inf


def with_patience(clock: Clock, converse: Callable[[float], Played]) -> Played:
    """The jury's computing is not the team's time. If it used up the clock, both get longer."""
    waiting_s, longest_s = 0.0, clock.limits.validation_time_s
    while True:
        played = converse(waiting_s)
        outcome = played.captured.outcome
        was_cut_short = outcome.out_of_wall_time and not clock.excess(outcome)
        taken_s = played.peer_cpu_s - waiting_s
        if (
            not was_cut_short
            or taken_s < _NOTICEABLE_SHARE * clock.wall_limit_s
            or waiting_s >= longest_s
        ):
            return played
        waiting_s = min(4 * played.peer_cpu_s, longest_s)

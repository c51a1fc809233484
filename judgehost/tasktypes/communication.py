"""CMS's communication tasks: a manager talks to copies of the submission over FIFOs."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple

from judgehost import porter
from judgehost.checkers.jury import JuryBox
from judgehost.checkers.outputs import Pass
from judgehost.checkers.rulings import Ruling, read_ruling
from judgehost.context import Context
from judgehost.contract.problem import Manager, TestCase
from judgehost.sandbox.capture import Captured
from judgehost.sandbox.interface import Outcome
from judgehost.tasktypes.conversation import Conversation, Party, peers_deadline, with_patience
from judgehost.tasktypes.interface import Played
from judgehost.tasktypes.submission import SubmissionBox

_UP, _DOWN = "to_manager", "from_manager"
# gVisor looks for a FIFO's other end every 0.1 s, and misses one that has come and gone.
_LINGER_S, _LINGER_EVERY_STEPS = 0.15, 30


class _Line(NamedTuple):
    """One copy's FIFOs. The host makes them, in a folder that no box can change."""

    up: Path
    down: Path


@dataclass(frozen=True)
class Communication:
    context: Context
    copies: Sequence[SubmissionBox]
    manager: JuryBox
    settings: Manager

    def play(self, given: Pass) -> Played:
        return with_patience(self.copies[0].clock, partial(self._converse, given))

    def _converse(self, given: Pass, waiting_s: float) -> Played:
        self.manager.porter.clear()
        lines = [_connect(copy) for copy in self.copies]
        fifos = [self.manager.porter.show(fifo) for line in lines for fifo in line]
        options = ["keep", "1", "link", self.manager.porter.show(given.input), "input.txt"]
        wall_s = self.copies[0].clock.kill_limits(waiting_s).wall_s
        with Conversation(self.context.cancelled) as talk:
            launch, report = self.manager.launch(fifos, options, wall_s)
            manager = talk.start(launch, report, talk.enter_context(FileIO(given.input)))
            parties = [
                self._start(talk, number, given.test, waiting_s) for number in range(len(lines))
            ]
            its_end = _supervise(talk, manager, parties, lines)
            ends = [
                copy.conclude(talk.wait(party), party.sink, 0)
                for copy, party in zip(self.copies, parties, strict=True)
            ]
        ruling = None
        if its_end.too_much_output or not manager.was_killed:
            problem = self.copies[0].assignment.problem
            ruling = read_ruling("cms", self.manager.reply(its_end), problem)

        def rule() -> Ruling:
            assert ruling, "the manager is killed only after a run that has failed"
            return ruling

        # Each copy has its start-up free. That of the first is taken off as for any run.
        first, *others = (captured for captured, _ in ends)
        others = [it._replace(outcome=self.copies[0].clock.charged(it.outcome)) for it in others]
        return Played(
            _together([first, *others]),
            rule,
            errors=b"".join(receipt.errors for _, receipt in ends),
            peer_cpu_s=its_end.outcome.cpu_s,
        )

    def _start(self, talk: Conversation, number: int, test: TestCase, waiting_s: float) -> Party:
        down, up = f"{porter.FOLDER}/{_DOWN}", f"{porter.FOLDER}/{_UP}"
        options = [] if self.settings.fifo_arguments else ["stdin", down, "stdout", up]
        arguments = [down, up] if self.settings.fifo_arguments else []
        arguments += [str(number)] if len(self.copies) > 1 else []
        return talk.start(*self.copies[number].launch(test, options, arguments, waiting_s))


def _connect(copy: SubmissionBox) -> _Line:
    assert copy.porter
    copy.porter.clear()
    line = _Line(copy.porter.place(_UP), copy.porter.place(_DOWN))
    for fifo in line:
        os.mkfifo(fifo)
        fifo.chmod(0o666)
    return line


def _supervise(
    talk: Conversation, manager: Party, copies: Sequence[Party], lines: Sequence[_Line]
) -> Captured:
    lonely_steps = 0
    while True:
        ends = [copy.captured for copy in copies if copy.captured]
        if len(ends) == len(copies):
            if manager.captured:
                return manager.captured
            if monotonic() >= peers_deadline(_together(ends), copies[-1].deadline):
                manager.kill()
        pairs = zip(copies, lines, strict=True)
        if lonely := [line for copy, line in pairs if copy.captured or manager.captured]:
            lonely_steps += 1
            _release(lonely, linger=lonely_steps % _LINGER_EVERY_STEPS == 0)
        talk.step()


def _release(lines: Sequence[_Line], *, linger: bool) -> None:
    """Opening a FIFO waits for its other end. This stands in for an end that will never come."""
    with ExitStack() as held:
        for line in lines:
            for fifo in line:
                held.callback(os.close, os.open(fifo, os.O_RDWR))
        if linger:
            sleep(_LINGER_S)


def _together(ends: Sequence[Captured]) -> Captured:
    """The copies share the time limit, but each has the memory limit."""
    outcomes = [it.outcome for it in ends]
    counts = [it.instructions for it in outcomes if it.instructions is not None]
    outcome = Outcome(
        status=next((it.status for it in outcomes if it.status), 0),
        cpu_s=sum(it.cpu_s for it in outcomes),
        wall_s=max(it.wall_s for it in outcomes),
        memory_kib=max(it.memory_kib for it in outcomes),
        out_of_memory=any(it.out_of_memory for it in outcomes),
        out_of_wall_time=any(it.out_of_wall_time for it in outcomes),
        instructions=sum(counts) if len(counts) == len(ends) else None,
    )
    return Captured(outcome, any(it.too_much_output for it in ends))

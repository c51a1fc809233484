"""Times a fixed program, so that a host which is slow, or becomes so, shows."""

import hashlib
import logging
import platform
import statistics
import threading
from collections import deque
from contextlib import suppress
from importlib.resources import files

from judgehost.context import Context
from judgehost.contract.languages import all_languages
from judgehost.contract.messages import Calibration
from judgehost.contract.problem import Limits
from judgehost.judge import Judge
from judgehost.programs.building import CompileError
from judgehost.sandbox.capture import CancelledError, Sink, capture
from judgehost.sandbox.interface import SandboxError, View

log = logging.getLogger(__name__)

SAMPLES = 5  # their median counts, so two may be disturbed
FIRST_PAUSE_S = 1.0
LATER_PAUSE_S = 20.0

_SOURCE = files(__package__).joinpath("calibration.c").read_bytes()
_ANSWER = b"12786454410901797\n"
_LIMITS = Limits(time_s=30, memory_mib=64)


def time_program(judge: Judge, context: Context) -> float:
    """The CPU time of one run. The judge's cache spares compiling it again."""
    try:
        build = judge.compiler.build(context, all_languages()["c"], {"a.c": _SOURCE}, None, _LIMITS)
    except CompileError as error:
        raise SandboxError(f"the calibration program does not compile: {error}") from None
    output = Sink(100)
    with context.sandbox.box(View(build.executable.folders())) as box:
        outcome, _ = capture(
            box,
            build.executable.command(_LIMITS.memory_mib),
            context.untimed_limits(_LIMITS.time_s, _LIMITS.memory_mib, _LIMITS.output_mib),
            stdout=output,
            stderr=output,
            output_bytes=1000,
            cancelled=context.cancelled,
        )
    if outcome.status != 0 or output.head != _ANSWER or outcome.cpu_s <= 0:
        raise SandboxError(f"the calibration program printed {output.head!r}: {outcome}")
    return outcome.cpu_s


class Samples:
    """The first few times, and the latest few."""

    def __init__(self) -> None:
        self.calibration: Calibration | None = None
        self._program = ""
        self._latest: deque[float] = deque(maxlen=SAMPLES)

    def add(self, program: str, cpu_s: float) -> None:
        if program != self._program:  # the compiler was upgraded
            self.calibration, self._program = None, program
            self._latest.clear()
        self._latest.append(cpu_s)
        if len(self._latest) == SAMPLES:
            recent_s = round(statistics.median(self._latest), 6)
            first_s = self.calibration.first_s if self.calibration else recent_s
            self.calibration = Calibration(program=program, first_s=first_s, recent_s=recent_s)


def keep_calibrating(judge: Judge, samples: Samples, stop: threading.Event) -> None:
    """Uses only a slot that is idle, and gives it up as soon as a submission comes."""
    while not stop.wait(LATER_PAUSE_S if samples.calibration else FIRST_PAUSE_S):
        compiler = judge.toolchains.offered().get("c")
        if compiler and (loan := judge.slots.borrow(FIRST_PAUSE_S, awaited=True)):
            try:
                with suppress(CancelledError), judge.on_loan(loan) as context:
                    samples.add(_program_name(judge, compiler), time_program(judge, context))
            except (SandboxError, OSError) as error:
                log.warning("Calibration failed: %s", error)
                stop.wait(LATER_PAUSE_S)


def _program_name(judge: Judge, compiler: str) -> str:
    # Under isolate and bubblewrap alike, a program runs on the host's own kernel.
    kernel = "gvisor" if judge.sandbox.name.startswith("gvisor") else "linux"
    return f"{hashlib.sha256(_SOURCE).hexdigest()[:8]} {platform.machine()} {kernel} {compiler}"[
        :200
    ]

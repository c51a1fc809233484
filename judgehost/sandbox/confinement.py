"""The judgehost's side of confine.c, which keeps a run of isolate's on its core."""

import fcntl
import os
import signal
import socket
import struct
from pathlib import Path

from judgehost.sandbox.counters import read_counter
from judgehost.sandbox.helpers import build_helper
from judgehost.sandbox.interface import Outcome, RunLimits, SandboxError, Streams

_READY = b"+"


def build_confiner() -> int:
    """The program, as a sealed file in memory: it needs no mount, and cannot be left behind."""
    program = build_helper(Path(__file__).with_name("confine.c"))
    with os.fdopen(os.memfd_create("confine", os.MFD_ALLOW_SEALING), "wb") as file:
        file.write(program)
        file.flush()
        os.fchmod(file.fileno(), 0o555)
        seals = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
        return os.open(f"/proc/self/fd/{file.fileno()}", os.O_RDONLY)


class Confinement:
    """Of one run."""

    def __init__(self, confiner: int, limits: RunLimits) -> None:
        self._channel, self._far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._channel.setblocking(False)
        self._lifeline, self._lifeline_end = os.pipe()
        self.descriptors = (confiner, self._far_end.fileno(), self._lifeline)
        core = -1 if limits.core is None else limits.core
        numbers = (self._far_end.fileno(), core, *(limits.counter or (-1, 0)))
        self.command_prefix = [f"/proc/self/fd/{confiner}", *map(str, numbers)]

    def tie_to_this_process(self, keeper: int) -> None:
        """isolate's keeper holds the lifeline. When our end closes, the kernel tells it to stop."""
        fcntl.fcntl(self._lifeline, fcntl.F_SETOWN, keeper)
        fcntl.fcntl(self._lifeline, fcntl.F_SETSIG, signal.SIGTERM)
        fcntl.fcntl(self._lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def begin(self, streams: Streams) -> None:
        socket.send_fds(self._channel, [_READY], streams)

    def amend(self, outcome: Outcome) -> Outcome:
        """Raises SandboxError if the run ended by itself before it reached the command."""
        try:
            message, counters, _, _ = socket.recv_fds(self._channel, 200, 1)
        except BlockingIOError:
            if outcome.status == -signal.SIGKILL:
                return outcome
            raise SandboxError("the program that confines a run did not start") from None
        if not message.startswith(_READY):
            raise SandboxError(f"cannot confine the run: {message.decode(errors='replace')}")
        (waited_s,) = struct.unpack("=xd", message)
        try:
            counted = read_counter(counters[0]) if counters else None
        finally:
            for counter in counters:
                os.close(counter)
        return outcome._replace(wall_s=max(outcome.wall_s - waited_s, 0), instructions=counted)

    def close(self) -> None:
        os.close(self._lifeline)
        os.close(self._lifeline_end)
        self._far_end.close()
        self._channel.close()

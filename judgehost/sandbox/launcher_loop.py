"""What every launcher process does: takes requests, watches their runs and removes the cgroup."""

import json
import os
import select
import socket
import time
from abc import ABC, abstractmethod
from typing import Any

from judgehost.sandbox.cgroups import run_cgroup
from judgehost.sandbox.interface import Outcome, RunLimits, SandboxError

MAX_MESSAGE_BYTES = 1 << 17
KILL = b"kill"

_CHECK_INTERVAL_MS = 20


class LauncherLoop(ABC):
    def __init__(self, channel: socket.socket, uid: int, seccomp_filter: bytes) -> None:
        self._channel = channel
        self._uid = uid
        self._seccomp_filter = seccomp_filter
        self._cgroup = run_cgroup(uid)
        self._housekeeping = os.sched_getaffinity(0)

    @classmethod
    def main(cls, uid: int, reservation: int) -> None:
        """Speaks on standard input. After a failure it says why and ends: its state is unknown."""
        os.set_inheritable(reservation, False)
        os.umask(0o022)
        channel = socket.socket(fileno=0)
        try:
            cls(channel, uid, channel.recv(MAX_MESSAGE_BYTES))._serve()
        except ConnectionError:
            return
        except (OSError, SandboxError) as error:
            channel.send(json.dumps(str(error)).encode())

    def _serve(self) -> None:
        self._channel.send(b"null")
        while True:
            message, fds, _, _ = socket.recv_fds(self._channel, MAX_MESSAGE_BYTES, 8)
            if not message:
                return
            if message == KILL:  # for a run that has ended by itself
                continue
            for fd in fds:
                os.set_inheritable(fd, False)
            try:
                command, fields, files = json.loads(message)
                limits = RunLimits(*fields)
                # The run inherits this, and the filter lets it make no change.
                cores = self._housekeeping if limits.core is None else {limits.core}
                os.sched_setaffinity(0, cores)
                self._channel.send(json.dumps(self._run(command, limits, files, fds)).encode())
            finally:
                self._cgroup.remove()

    @abstractmethod
    def _run(self, command: list[str], limits: RunLimits, files: Any, fds: list[int]) -> Outcome:
        """Closes `fds`, of which the first three are the streams."""

    def _watch(self, ended: int, limits: RunLimits, started: float) -> None:
        """Returns when `ended` can be read, or the run passes a limit or is no longer wanted."""
        events = select.poll()
        events.register(ended, select.POLLIN)
        events.register(self._channel, select.POLLIN)
        while not events.poll(_CHECK_INTERVAL_MS):
            if self._cgroup.cpu_s() > limits.cpu_s or time.monotonic() - started > limits.wall_s:
                break

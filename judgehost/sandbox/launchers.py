"""The judgehost's end of the launcher processes, one for each box in use."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from judgehost.sandbox.cgroups import own_cgroup
from judgehost.sandbox.interface import Outcome, SandboxError
from judgehost.sandbox.launcher_loop import KILL, MAX_MESSAGE_BYTES
from judgehost.sandbox.reservations import IDS_PER_KIND, reserve_each
from judgehost.sandbox.seccomp import compile_filter

_START_LAUNCHER = (
    "import sys; sys.path.append(sys.argv[1]); from {module} import main; "
    "main(*map(int, sys.argv[2:]))"
)


class Launchers:
    """`module` has the launcher's `main`. Each of them needs bubblewrap, root and libseccomp."""

    def __init__(self, module: str, first_uid: int) -> None:
        program = shutil.which("bwrap")
        if not program:
            raise SandboxError("it is not installed")
        if os.geteuid() != 0:
            raise SandboxError("it needs root, for cgroups and to give each run a user of its own")
        try:
            self._filter = compile_filter()
        except RuntimeError as error:
            raise SandboxError(f"libseccomp: {error}") from None
        self.bwrap = program
        self._module = module
        self._uids = range(first_uid, first_uid + IDS_PER_KIND)
        self._idle: list[Launcher] = []

    @contextmanager
    def borrow(self) -> Iterator["Launcher"]:
        launcher = self._take_launcher()
        try:
            yield launcher
        finally:
            self._idle.append(launcher)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take_launcher(self) -> "Launcher":
        with suppress(IndexError):
            while not (launcher := self._idle.pop()).is_alive():
                launcher.close()
            return launcher
        return Launcher(self._module, self._uids, self._filter)


def _scope_command() -> list[str]:
    """Under systemd, cgroup v2 is shared out by asking for a subtree."""
    if own_cgroup("memory") or not Path("/run/systemd/system").is_dir():
        return []
    return ["systemd-run", "--scope", "--quiet", "--collect", "--property=Delegate=yes", "--"]


class Launcher:
    """The judgehost's end of a launcher process, and of its current run."""

    def __init__(self, module: str, uids: range, seccomp_filter: bytes) -> None:
        uid = next(reserve_each("uid", uids), None)
        if not uid:
            raise SandboxError("all user ids are taken")
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._failed = False
        # The launcher holds the reservation, so that it lasts as long as the user's processes.
        with far_end, uid.holder:
            start = _START_LAUNCHER.format(module=module)
            python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", start]
            arguments = [Path(__file__).parents[2], uid.number, uid.holder.fileno()]
            self._process = subprocess.Popen(
                [*_scope_command(), *python, *map(str, arguments)],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                pass_fds=[uid.holder.fileno()],
                env={k: v for k, v in os.environ.items() if k in ("PATH", "LD_LIBRARY_PATH")},
                start_new_session=True,
            )
        self._channel.send(seccomp_filter)
        self._receive()

    def is_alive(self) -> bool:
        return not self._failed and self._process.poll() is None

    def close(self) -> None:
        self._channel.close()
        self._process.wait()

    def send(self, request: object, fds: list[int]) -> None:
        socket.send_fds(self._channel, [json.dumps(request).encode()], fds)

    def fileno(self) -> int:
        return self._channel.fileno()

    def kill(self) -> None:
        with suppress(ConnectionError):
            self._channel.send(KILL)

    def wait(self) -> Outcome:
        return Outcome(*self._receive())

    def _receive(self) -> Any:
        reply: Any = "the launcher has died"
        with suppress(ConnectionError):
            if message := self._channel.recv(MAX_MESSAGE_BYTES):
                reply = json.loads(message)
        if isinstance(reply, str):
            self._failed = True
            self.close()
            raise SandboxError(reply)
        return reply

"""bubblewrap, with cgroups and a seccomp allowlist. See `launcher` for the part of each run."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from judgehost.sandbox.cgroups import own_cgroup
from judgehost.sandbox.interface import Outcome, RunLimits, SandboxError, Streams, View
from judgehost.sandbox.launcher import KILL, MAX_MESSAGE_BYTES, NAMESPACES
from judgehost.sandbox.reservations import IDS_PER_KIND, reserve_each
from judgehost.sandbox.seccomp import compile_filter

_START_LAUNCHER = (
    "import sys; sys.path.append(sys.argv[1]); from judgehost.sandbox.launcher import main; "
    "main(*map(int, sys.argv[2:]))"
)


class Bubblewrap:
    def __init__(self, first_uid: int) -> None:
        program = shutil.which("bwrap")
        if not program:
            raise SandboxError("it is not installed")
        if os.geteuid() != 0:
            raise SandboxError("it needs root, for cgroups and to give each run a user of its own")
        try:
            self._filter = compile_filter()
        except RuntimeError as error:
            raise SandboxError(f"libseccomp: {error}") from None
        self._program = program
        self.name = subprocess.run(
            [program, "--version"], capture_output=True, text=True, check=False
        ).stdout.strip()
        self._uids = range(first_uid, first_uid + IDS_PER_KIND)
        self._idle: list[_Launcher] = []

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        with ExitStack() as held:
            walls = self._build_walls(view, held)
            launcher = self._take_launcher()
            held.callback(self._idle.append, launcher)
            yield _Box(launcher, walls, view)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take_launcher(self) -> "_Launcher":
        with suppress(IndexError):
            while not (launcher := self._idle.pop()).is_alive():
                launcher.close()
            return launcher
        return _Launcher(self._uids, self._filter)

    def _build_walls(self, view: View, held: ExitStack) -> list[int]:
        """Returns the namespaces, which outlive bubblewrap for as long as they are held open."""
        options = ["--unshare-net", "--unshare-uts", "--hostname", "box", "--cap-drop", "ALL"]
        options += ["--dev", "/dev", "--dir", "/proc"]
        for inside, outside in view.all_folders().items():
            # Left to itself, bubblewrap makes parents that only root may enter.
            options += ["--dir", str(Path(inside).parent), "--ro-bind", str(outside), inside]
        for inside in view.all_scratch():
            options += ["--dir", inside]
        with subprocess.Popen(
            [self._program, *options, "--remount-ro", "/", "/bin/sh", "-c", "echo $$; read _"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={},
            start_new_session=True,
        ) as builder:
            assert builder.stdout and builder.stderr
            pid = builder.stdout.readline()
            if not pid:
                raise SandboxError(builder.stderr.read().decode(errors="replace").strip())
            walls = []
            for kind in NAMESPACES:
                walls.append(os.open(f"/proc/{int(pid)}/ns/{kind}", os.O_RDONLY))
                held.callback(os.close, walls[-1])
            return walls


def _scope_command() -> list[str]:
    """Under systemd, cgroup v2 is shared out by asking for a subtree."""
    if own_cgroup("memory") or not Path("/run/systemd/system").is_dir():
        return []
    return ["systemd-run", "--scope", "--quiet", "--collect", "--property=Delegate=yes", "--"]


class _Launcher:
    """The judgehost's end of a launcher process, and of its current run."""

    def __init__(self, uids: range, seccomp_filter: bytes) -> None:
        uid = next(reserve_each("uid", uids), None)
        if not uid:
            raise SandboxError("all user ids are taken")
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._failed = False
        # The launcher holds the reservation, so that it lasts as long as the user's processes.
        with far_end, uid.holder:
            python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _START_LAUNCHER]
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


class _Box:
    def __init__(self, launcher: _Launcher, walls: list[int], view: View) -> None:
        self._launcher = launcher
        self._walls = walls
        self._scratch = view.all_scratch()

    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> _Launcher:
        self._launcher.send([command, limits, self._scratch], [*streams, *self._walls])
        return self._launcher

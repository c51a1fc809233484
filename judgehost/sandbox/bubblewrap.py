"""bubblewrap, with cgroups and a seccomp allowlist. See `launcher` for the part of each run."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judgehost.sandbox.interface import RunLimits, SandboxError, Streams, View
from judgehost.sandbox.launcher import NAMESPACES
from judgehost.sandbox.launchers import Launcher, Launchers


class Bubblewrap:
    def __init__(self, first_uid: int) -> None:
        self._launchers = Launchers("judgehost.sandbox.launcher", first_uid)
        self._program = self._launchers.bwrap
        self.name = subprocess.run(
            [self._program, "--version"], capture_output=True, text=True, check=False
        ).stdout.strip()

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        with ExitStack() as held:
            walls = self._build_walls(view, held)
            yield _Box(held.enter_context(self._launchers.borrow()), walls, view)

    def close(self) -> None:
        self._launchers.close()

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


class _Box:
    def __init__(self, launcher: Launcher, walls: list[int], view: View) -> None:
        self._launcher = launcher
        self._walls = walls
        self._scratch = view.all_scratch()

    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> Launcher:
        self._launcher.send([command, limits, self._scratch], [*streams, *self._walls])
        return self._launcher

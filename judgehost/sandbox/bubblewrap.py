"""bubblewrap, with cgroups and a seccomp allowlist. See `launcher` for the part of each run."""

import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judgehost.sandbox.interface import RunLimits, SandboxError, Streams, View
from judgehost.sandbox.launcher import NAMESPACES
from judgehost.sandbox.launchers import Launcher, Launchers

_MAX_PREPARED = 16

_Walls = tuple[list[int], ExitStack]  # the namespaces, and what closes them


class Bubblewrap:
    def __init__(self, first_uid: int) -> None:
        self._launchers = Launchers("judgehost.sandbox.launcher", first_uid)
        self._program = self._launchers.bwrap
        self.name = subprocess.run(
            [self._program, "--version"], capture_output=True, text=True, check=False
        ).stdout.strip()
        self._lock = threading.Lock()
        self._prepared: dict[str, Future[_Walls]] = {}
        self._preparer = ThreadPoolExecutor(1, thread_name_prefix="bubblewrap")

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        with self._lock:
            prepared = self._prepared.pop(repr(view), None)
        if prepared and not prepared.exception():
            walls, held = prepared.result()
        else:
            walls, held = self._new_walls(view)
        with held, self._launchers.borrow() as launcher:
            yield _Box(launcher, walls, view)

    def prepare(self, view: View) -> None:
        with self._lock:
            if repr(view) not in self._prepared:
                self._prepared[repr(view)] = self._preparer.submit(self._new_walls, view)
            self._keep_prepared(_MAX_PREPARED)

    def close(self) -> None:
        with self._lock:
            self._keep_prepared(0)
        self._preparer.shutdown()
        self._launchers.close()

    def _keep_prepared(self, count: int) -> None:
        while len(self._prepared) > count:
            oldest = self._prepared.pop(next(iter(self._prepared)))
            if not oldest.exception():
                oldest.result()[1].close()

    def _new_walls(self, view: View) -> _Walls:
        with ExitStack() as held:
            return self._build_walls(view, held), held.pop_all()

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

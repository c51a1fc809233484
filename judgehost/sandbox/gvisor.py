"""gVisor: a kernel of its own for each run. See `gvisor_launcher` for the part of each run."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from judgehost.sandbox.gvisor_launcher import Files
from judgehost.sandbox.helpers import build_helper
from judgehost.sandbox.interface import RunLimits, SandboxError, Streams, View
from judgehost.sandbox.launchers import Launcher, Launchers


class Gvisor:
    def __init__(self, first_uid: int) -> None:
        runsc = shutil.which("runsc")
        if not runsc:
            raise SandboxError("runsc is not installed")
        self._runsc = runsc
        self._launchers = Launchers("judgehost.sandbox.gvisor_launcher", first_uid)
        self._init = build_helper(Path(__file__).with_name("gvisor_init.c"))
        said = subprocess.run([runsc, "--version"], capture_output=True, text=True, check=False)
        version = re.search(r"version (\S+)", said.stdout)
        if not version:
            raise SandboxError(f"{runsc} --version names no version")
        self.name = f"gvisor {version[1]}"

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        folders = {inside: str(outside) for inside, outside in view.all_folders().items()}
        files = Files(self._launchers.bwrap, self._runsc, folders, list(view.all_scratch()))
        with self._launchers.borrow() as launcher:
            yield _Box(launcher, files, self._init)

    def close(self) -> None:
        self._launchers.close()


class _Box:
    def __init__(self, launcher: Launcher, files: Files, init: bytes) -> None:
        self._launcher = launcher
        self._files = files
        self._init = init

    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> Launcher:
        with os.fdopen(os.memfd_create("init"), "w+b") as init:
            init.write(self._init)
            init.flush()
            self._launcher.send([command, limits, self._files], [*streams, init.fileno()])
        return self._launcher

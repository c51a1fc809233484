"""Builds the judgehost's own small C programs, which run first in a box."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from judgehost.sandbox.interface import SEARCH_PATH, SandboxError


@cache
def build_helper(source: Path) -> bytes:
    """A static executable."""
    compiler = shutil.which("gcc", path=SEARCH_PATH)
    if not compiler:
        raise SandboxError(f"it needs gcc, to build {source.name}")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, source.stem)
        done = subprocess.run(
            [compiler, "-static", "-s", "-o", built, source],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={"PATH": SEARCH_PATH, "TMPDIR": folder},
            check=False,
        )
        if done.returncode:
            raise SandboxError(f"gcc cannot build {source.name}: {done.stderr.strip()}")
        return built.read_bytes()

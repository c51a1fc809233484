"""What one piece of work has at hand."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from judgehost.sandbox.interface import RunLimits, Sandbox


@dataclass(frozen=True)
class Context:
    sandbox: Sandbox
    folder: Path  # private, and removed when the work ends
    cancelled: threading.Event
    core: int | None = None  # None: the work is housekeeping

    def new_folder(self) -> Path:
        """One to show to a box."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o755)
        return folder

    def untimed_limits(self, time_s: float, memory_mib: int, file_mib: int) -> RunLimits:
        """For a compiler or a jury's program, whose time only has to be bounded."""
        return RunLimits(time_s, 2 * time_s + 1, memory_mib, file_mib, self.core)


@contextmanager
def new_context(
    sandbox: Sandbox, work: Path, cancelled: threading.Event, core: int | None = None
) -> Iterator[Context]:
    with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as folder:
        yield Context(sandbox, Path(folder), cancelled, core)

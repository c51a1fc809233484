"""What one piece of work has at hand."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from judgehost.sandbox.interface import Sandbox


@dataclass(frozen=True)
class Context:
    sandbox: Sandbox
    folder: Path  # private, and removed when the work ends
    cancelled: threading.Event

    def new_folder(self) -> Path:
        """One to show to a box."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o755)
        return folder


@contextmanager
def new_context(sandbox: Sandbox, work: Path, cancelled: threading.Event) -> Iterator[Context]:
    with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as folder:
        yield Context(sandbox, Path(folder), cancelled)

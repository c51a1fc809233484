"""Test data and the jury's programs, kept by SHA-256."""

import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from judgehost.contract.problem import Blob

Download = Callable[[Blob, BinaryIO], None]  # writes the content to an empty file
Fetch = Callable[[Blob], Path]


class DamagedBlobError(Exception):
    pass


class BlobCache:
    def __init__(self, folder: Path, work: Path) -> None:
        self._folder = folder
        self._work = work
        self._verified: dict[Blob, tuple[int, int, int]] = {}
        self._locks: dict[Blob, threading.Lock] = {}

    def path(self, blob: Blob, download: Download) -> Path:
        """A read-only file, hashed before its first use and again whenever it has changed."""
        path = self._folder / blob.sha256
        with self._locks.setdefault(blob, threading.Lock()):
            with suppress(FileNotFoundError):
                stamp = _stamp(path)
                if self._verified.get(blob) == stamp or Blob.of_file(path) == blob:
                    self._verified[blob] = stamp
                    return path
            with tempfile.TemporaryDirectory(dir=self._work) as temporary:
                partial = Path(temporary, blob.sha256)
                with partial.open("wb") as file:
                    download(blob, file)
                if Blob.of_file(partial) != blob:
                    raise DamagedBlobError(f"the file {blob.sha256} arrived with other content")
                partial.chmod(0o444)
                self._verified[blob] = _stamp(partial)
                partial.replace(path)
        return path


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def load_into_memory(path: Path) -> None:
    """The page cache is charged to whoever reads a file first, which must not be a submission."""
    with path.open("rb", buffering=0) as file, Path(os.devnull).open("wb", buffering=0) as nowhere:
        while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
            pass

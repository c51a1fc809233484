"""Large files, named by their SHA-256, in a folder."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import IO

import msgspec

from domserver.errors import RefusedError
from judgehost.contract.problem import Blob, Problem


class BlobStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.problem = lru_cache(maxsize=512)(self._read_problem)

    def path(self, sha256: str) -> Path:
        return self._folder / sha256

    def read(self, sha256: str) -> bytes:
        return self.path(sha256).read_bytes()

    def put(self, sha256: str, source: Path | bytes) -> None:
        """The blob is durable after the next `sync`."""
        if isinstance(source, bytes):
            self._put(sha256, "a blob", lambda copy: copy.write_bytes(source))
        else:
            self._put(sha256, str(source), lambda copy: shutil.copyfile(source, copy))

    def put_temporary(self, source: IO[bytes]) -> str:
        """For a task's input or output. Returns a name for `path`, `read` and `delete`."""
        name = f"temporary-{secrets.token_hex(16)}"
        with self.path(name).open("xb") as copy:
            shutil.copyfileobj(source, copy)
        _sync(self.path(name))
        self.sync()
        return name

    def delete(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)

    def sync(self) -> None:
        _sync(self._folder)

    def _put(self, sha256: str, origin: str, write: Callable[[Path], object]) -> None:
        if self.path(sha256).exists():
            return
        descriptor, name = tempfile.mkstemp(dir=self._folder, prefix=".incoming-")
        os.close(descriptor)
        copy = Path(name)
        try:
            write(copy)
            if Blob.of_file(copy).sha256 != sha256:
                raise RefusedError(f"{origin} changed while it was being read")
            _sync(copy)
            copy.rename(self.path(sha256))
        finally:
            copy.unlink(missing_ok=True)

    def _read_problem(self, sha256: str) -> Problem:
        return msgspec.json.decode(self.read(sha256), type=Problem)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

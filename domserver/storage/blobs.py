"""Large files, named by their SHA-256, in a folder."""

import hashlib
import io
import os
import re
import secrets
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

import msgspec

from domserver.errors import RefusedError
from domserver.runtime import Offload
from judgehost.contract.problem import Problem

SHA256 = re.compile("[0-9a-f]{64}")
TEMPORARY = re.compile("temporary-[0-9a-f]{32}")
CHUNK_BYTES = 1 << 20


class BlobStore:
    def __init__(self, folder: Path, offload: Offload) -> None:
        self._folder = folder
        self._offload = offload
        self.problem = lru_cache(maxsize=512)(self._read_problem)

    def warm_up(self) -> None:
        """Before a server takes requests. A folder needs nothing."""

    def path(self, name: str) -> Path:
        return self._place_of(name)

    def read(self, name: str) -> bytes:
        return self.path(name).read_bytes()

    def names(self) -> list[str]:
        """Without the temporary ones."""
        return sorted(it.name for it in self._folder.iterdir() if SHA256.fullmatch(it.name))

    def put(self, sha256: str, source: Path | bytes) -> None:
        """The blob is durable after the next `sync`."""
        origin = source if isinstance(source, Path) else "a blob"
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            if not self.put_stream(sha256, stream):
                raise RefusedError(f"{origin} changed while it was being read")

    def put_stream(self, sha256: str, source: IO[bytes]) -> bool:
        """False, and nothing is stored, if the content has another hash."""
        return self._place_of(sha256).exists() or self._write(sha256, chunks_of(source))

    def put_temporary(self, source: IO[bytes]) -> str:
        """For a task's input or output. Returns a name for `path`, `read` and `delete`."""
        name = f"temporary-{secrets.token_hex(16)}"
        self._write(name, chunks_of(source))
        self.sync()
        return name

    def delete(self, name: str) -> None:
        self._place_of(name).unlink(missing_ok=True)

    def sync(self) -> None:
        self._offload(partial(sync_to_disk, self._folder))

    def _place_of(self, name: str) -> Path:
        return self._folder / name

    def _write(self, name: str, chunks: Iterable[bytes]) -> bool:
        """The file appears whole or not at all."""
        descriptor, incoming = tempfile.mkstemp(dir=self._folder, prefix=".incoming-")
        copy, digest = Path(incoming), hashlib.sha256()
        try:
            with os.fdopen(descriptor, "wb") as file:
                for chunk in chunks:
                    file.write(chunk)
                    digest.update(chunk)
                    time.sleep(0)  # lets the event loop serve others
            if SHA256.fullmatch(name) and digest.hexdigest() != name:
                return False
            self._offload(partial(sync_to_disk, copy))
            copy.rename(self._place_of(name))
        finally:
            copy.unlink(missing_ok=True)
        return True

    def _read_problem(self, sha256: str) -> Problem:
        return msgspec.json.decode(self.read(sha256), type=Problem)


def chunks_of(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(source.read, CHUNK_BYTES), b"")


def sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

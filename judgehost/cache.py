"""Test data and the jury's programs, kept by SHA-256."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from judgehost.contract.messages import MAX_CACHED_PROBLEMS
from judgehost.contract.problem import Blob

Download = Callable[[Blob, BinaryIO], None]  # writes the content to an empty file
Fetch = Callable[[Blob], Path]
Stamp = tuple[int, int, int]

# Kept free for builds and outputs: this much, or a tenth of a smaller disk.
RESERVE_BYTES = 1 << 30
# A file's access time is its last use by any judgehost of the folder, give or take a minute.
_NOTED_EVERY_S, _MAYBE_IN_USE_S = 60, 300


class DamagedBlobError(Exception):
    pass


class BlobCache:
    def __init__(self, folder: Path, work: Path) -> None:
        self._folder = folder
        self._work = work
        self._verified: dict[Blob, Stamp] = {}
        self._locks: dict[Blob, threading.Lock] = {}
        self._problems: tuple[str, ...] = ()

    def path(self, blob: Blob, download: Download) -> Path:
        """A read-only file, hashed before its first use and again whenever it has changed."""
        path = self._folder / blob.sha256
        with self._locks.setdefault(blob, threading.Lock()):
            with suppress(FileNotFoundError):
                status = path.stat()
                if status.st_atime < time.time() - _NOTED_EVERY_S:
                    os.utime(path, ns=(time.time_ns(), status.st_mtime_ns))
                stamp = _stamp(status)
                if self._verified.get(blob) == stamp or Blob.of_file(path) == blob:
                    self._verified[blob] = stamp
                    return path
            self.make_room(blob.size)
            with tempfile.TemporaryDirectory(dir=self._work) as temporary:
                partial = Path(temporary, blob.sha256)
                with partial.open("wb") as file:
                    download(blob, file)
                if Blob.of_file(partial) != blob:
                    raise DamagedBlobError(f"the file {blob.sha256} arrived with other content")
                partial.chmod(0o444)
                self._verified[blob] = _stamp(partial.stat())
                partial.replace(path)
        return path

    def stamp(self, blob: Blob) -> Stamp | None:
        """That of its file when it was last found sound."""
        return self._verified.get(blob)

    def is_as_stamped(self, blob: Blob, stamp: Stamp | None, read_it: bool) -> bool:
        """Only reading finds what a failing disk has done."""
        path = self._folder / blob.sha256
        try:
            is_sound = _stamp(path.stat()) == stamp and (not read_it or Blob.of_file(path) == blob)
        except FileNotFoundError:
            return not read_it  # evicted since its use
        if not is_sound:
            self._verified.pop(blob, None)
        return is_sound

    def note_problem(self, described: Blob) -> None:
        """Its tests are here."""
        noted = dict.fromkeys((described.sha256, *self._problems))
        self._problems = tuple(noted)[:MAX_CACHED_PROBLEMS]

    def problems(self) -> frozenset[str]:
        return frozenset(self._problems)

    def entries(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                yield path, path.stat()

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free

    def has_spare_room(self, blob: Blob) -> bool:
        return (self._folder / blob.sha256).exists() or self._shortage(2 * blob.size) <= 0

    def make_room(self, size: int = 0) -> None:
        """While the disk is short, evicts the files that have been unused the longest."""
        if (shortage := self._shortage(size)) <= 0:
            return
        for path, status in sorted(self.entries(), key=lambda it: it[1].st_atime):
            if shortage <= 0 or status.st_atime > time.time() - _MAYBE_IN_USE_S:
                return
            path.unlink(missing_ok=True)
            shortage -= 512 * status.st_blocks
            self._problems = ()

    def _shortage(self, size: int) -> int:
        disk = shutil.disk_usage(self._folder)
        return size + min(RESERVE_BYTES, disk.total // 10) - disk.free


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns


def load_into_memory(path: Path) -> None:
    """The page cache is charged to whoever reads a file first, which must not be a submission."""
    with path.open("rb", buffering=0) as file, Path(os.devnull).open("wb", buffering=0) as nowhere:
        while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
            pass


class WatchedFetch:
    """One task's files. A file may be damaged between its check and its use."""

    def __init__(self, cache: BlobCache, download: Download) -> None:
        self._cache = cache
        self._download = download
        self._stamps: dict[Blob, Stamp | None] = {}

    def __call__(self, blob: Blob) -> Path:
        path = self._cache.path(blob, self._download)
        self._stamps.setdefault(blob, self._cache.stamp(blob))
        return path

    def were_sound(self, suspects: Container[Blob]) -> bool:
        checks = self._stamps.items()
        return all(self._cache.is_as_stamped(it, stamp, it in suspects) for it, stamp in checks)

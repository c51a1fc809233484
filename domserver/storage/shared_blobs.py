"""Blobs in a bucket that all servers share. They never change, so each server keeps a copy."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary

from domserver.errors import CannotRunError
from domserver.runtime import Offload
from domserver.storage.blobs import SHA256, TEMPORARY, BlobStore
from domserver.storage.buckets import Bucket

log = logging.getLogger(__name__)

# Only the server that forgets a task hears that its files are gone. The others go by age.
_TEMPORARY_COPY_S = 3 * 3600


class SharedBlobStore(BlobStore):
    def __init__(self, folder: Path, offload: Offload, bucket: Bucket) -> None:
        super().__init__(folder, offload)
        self._bucket = bucket
        self._fetching: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._temporary = folder / "temporary"
        self._temporary.mkdir(mode=0o700, exist_ok=True)
        self._drop_old_copies()

    def warm_up(self) -> None:
        """Loading the client would stall the event loop. The cache serves without the bucket."""
        try:
            self._bucket.has("")
        except CannotRunError as error:
            log.warning("%s", error)

    def path(self, name: str) -> Path:
        """It does not exist if the bucket has no such blob."""
        place = self._place_of(name)
        if not place.exists() and (SHA256.fullmatch(name) or TEMPORARY.fullmatch(name)):
            # All judgehosts ask for a new problem's data at once, and one download serves them.
            with self._fetching.setdefault(name, threading.Semaphore()), suppress(KeyError):
                if not place.exists() and not self._write(name, self._bucket.download(name)):
                    raise CannotRunError(f"The blob {name} is damaged in the bucket.")
            self._drop_old_copies()
        return place

    def names(self) -> list[str]:
        return list(filter(SHA256.fullmatch, self._bucket.names()))

    def put_stream(self, sha256: str, source: IO[bytes]) -> bool:
        if not super().put_stream(sha256, source):
            return False
        # A copy here proves nothing: its upload may have failed.
        if not self._bucket.has(sha256):
            self._bucket.upload(sha256, self._place_of(sha256))
        return True

    def put_temporary(self, source: IO[bytes]) -> str:
        self._drop_old_copies()
        name = super().put_temporary(source)
        self._bucket.upload(name, self._place_of(name))
        return name

    def delete(self, name: str) -> None:
        super().delete(name)
        self._bucket.delete(name)

    def _place_of(self, name: str) -> Path:
        return self._temporary / name if TEMPORARY.fullmatch(name) else super()._place_of(name)

    def _drop_old_copies(self) -> None:
        for copy in self._temporary.iterdir():
            with suppress(FileNotFoundError):
                if copy.stat().st_mtime < time.time() - _TEMPORARY_COPY_S:
                    copy.unlink()

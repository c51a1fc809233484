"""Writes a package, as a folder or a zip. The same content always gives the same bytes."""

import shutil
import stat
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from domserver.errors import RefusedError
from judgehost.contract.archives import RATIO_BINDS_FROM_BYTES

_PACKED_ALREADY = (".zip", ".pdf")
_QUICKEST = 1


class PackageWriter:
    def __init__(self, target: Path | zipfile.ZipFile, scratch: Path) -> None:
        self.scratch = scratch  # a folder on the target's disk
        self._target = target
        self._packed_bytes = 0

    def put(self, name: str, content: Path | bytes, executable: bool = False) -> None:
        if ".." in name.split("/"):
            raise RefusedError(f"{name} would lie outside the package.")
        if isinstance(self._target, zipfile.ZipFile):
            self._pack(self._target, name, content, executable)
            return
        path = self._target / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            shutil.copyfile(content, path)

    def put_document(self, name: str, content: Any) -> None:
        self.put(name, msgspec.json.format(msgspec.json.encode(content)) + b"\n")

    def put_list(self, name: str, entries: Iterable[Any]) -> None:
        with self.open_list(name) as add:
            for entry in entries:
                add(entry)

    @contextmanager
    def open_list(self, name: str) -> Iterator[Callable[[Any], None]]:
        """Yields what adds an entry, each on a line. Other files can be put meanwhile."""
        with tempfile.NamedTemporaryFile(dir=self.scratch) as draft:
            file, lead = draft.file, b"\n"

            def add(entry: Any) -> None:
                nonlocal lead
                file.write(lead + msgspec.json.encode(entry))
                lead = b",\n"

            file.write(b"[")
            yield add
            file.write(b"\n]\n")
            file.flush()
            self.put(name, Path(draft.name))

    def _pack(
        self, archive: zipfile.ZipFile, name: str, content: Path | bytes, executable: bool
    ) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = _EXECUTABLE if executable else _PLAIN
        entry.file_size = len(content) if isinstance(content, bytes) else content.stat().st_size
        if not name.endswith(_PACKED_ALREADY):
            self._packed_bytes += entry.file_size
            # Tests can pack so well that a large zip of them would be refused as a bomb.
            if self._packed_bytes < RATIO_BINDS_FROM_BYTES:
                entry.compress_type = zipfile.ZIP_DEFLATED
                entry._compresslevel = _QUICKEST  # type: ignore[attr-defined]
        with archive.open(entry, "w") as copy:
            if isinstance(content, bytes):
                copy.write(content)
            else:
                with content.open("rb") as source:
                    shutil.copyfileobj(source, copy)


_PLAIN, _EXECUTABLE = ((stat.S_IFREG | mode) << 16 for mode in (0o644, 0o755))


@contextmanager
def new_package(path: Path, as_zip: bool) -> Iterator[PackageWriter]:
    """Nothing is at `path` until all is written."""
    if path.exists() and (as_zip or not path.is_dir() or any(path.iterdir())):
        raise RefusedError(f"{path} exists already. Remove it, or choose another name.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".juryroom-export-") as scratch:
        draft = Path(scratch, "package")
        with ExitStack() as stack:
            target = stack.enter_context(zipfile.ZipFile(draft, "w")) if as_zip else draft
            yield PackageWriter(target, Path(scratch))
        draft.rename(path)

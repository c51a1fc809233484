"""The files of one problem package. Readers reach the disk only through this."""

import os
import shutil
import tempfile
import weakref
from collections import defaultdict
from functools import cached_property
from os.path import realpath
from pathlib import Path
from typing import Any

from judgehost.contract.archives import MAX_FILES
from judgehost.contract.documents import DocumentError, read_document, read_text
from judgehost.contract.faults import Faults, Fields
from judgehost.contract.problem import Blob, File

MAX_DEPTH = 32
_HIDDEN_BUT_READ = "statements/.pdf"  # Polygon's
# A bad link here is left out with a note, since no verdict or check can depend on it.
_DISPENSABLE = ("problem.pdf", "answer_validators", "generators", "problem_slide", "solution")
_HEADERS = (".h", ".hpp")


class BlobPaths(dict[str, Path]):
    """Where blobs lie, by SHA-256. Those that a reader made last as long as this does."""

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="juryroom-derived-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def add(self, content: bytes) -> Blob:
        blob = Blob.of_bytes(content)
        if blob.sha256 not in self:
            self[blob.sha256] = self._folder / blob.sha256
            self[blob.sha256].write_bytes(content)
        return blob


class PackageFiles:
    """Follows links that stay inside the package, and reports those that do not."""

    def __init__(self, folder: Path, faults: Faults) -> None:
        self.faults = faults
        self.paths = BlobPaths()  # of the files handed out so far
        self._root = Path(realpath(folder))
        self._by_name: dict[str, Path] = {}
        self._by_folder: dict[str, list[str]] = defaultdict(list)
        self._contents: dict[Path, tuple[Blob, bool]] = {}
        self._entries_left = MAX_FILES
        self._scan("", (self._root,))

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def names_in(self, folder: str) -> list[str]:
        """Relative to `folder`, at any depth, without the names that the format ignores."""
        return list(self._by_folder.get(folder, ()))

    def children_of(self, folder: str) -> list[str]:
        """The files, and the folders with files, that lie directly in it."""
        return list(dict.fromkeys(name.partition("/")[0] for name in self.names_in(folder)))

    def file(self, name: str, relative_to: str = "") -> File:
        path = self._by_name[f"{relative_to}/{name}" if relative_to else name]
        if path not in self._contents:
            blob = Blob.of_file(path)
            self._contents[path] = blob, bool(path.stat().st_mode & 0o100)
            self.paths[blob.sha256] = path
        return File(name, *self._contents[path])

    def files_in(self, folder: str) -> tuple[File, ...]:
        return tuple(self.file(name, folder) for name in self.names_in(folder))

    def files_at(self, path: str) -> tuple[File, ...]:
        """One file under its own name, or all that a folder holds."""
        folder, _, name = path.rpartition("/")
        return (self.file(name, folder),) if path in self else self.files_in(path)

    def all_files(self) -> tuple[File, ...]:
        return tuple(map(self.file, self._by_name))

    def head(self, blob: Blob, size: int) -> bytes:
        with self.paths[blob.sha256].open("rb") as file:
            return file.read(size)

    def text(self, name: str) -> str | None:
        try:
            return read_text(self._by_name[name]) if name in self else None
        except DocumentError as error:
            self.faults.add(name, str(error))
            return None

    def document(self, name: str, content: Blob | None = None) -> Any:
        """A YAML or JSON file, or None if it is absent. `content` stands in for the file's own."""
        path = self.paths[content.sha256] if content else self._by_name.get(name)
        try:
            return read_document(path) if path else None
        except DocumentError as error:
            self.faults.add(name, str(error))
            return None

    def fields(self, name: str, content: Blob | None = None) -> Fields:
        return Fields(self.document(name, content), self.faults, name)

    def _scan(self, prefix: str, ancestors: tuple[Path, ...]) -> None:
        for own_name in sorted(os.listdir(ancestors[-1])):  # noqa: PTH208 (paths sort slowly)
            name, entry = prefix + own_name, ancestors[-1] / own_name
            self._entries_left -= 1
            if self._entries_left < 0:
                self.faults.add(".", f"holds more than {MAX_FILES:,} files")
                return
            is_link = entry.is_symlink()
            path = Path(realpath(entry)) if is_link else entry
            fault = (is_link and self._fault_of_link(own_name, path, ancestors)) or _fault_of(
                own_name, path
            )
            if _is_ignored(own_name) and name != _HIDDEN_BUT_READ and (fault or path.is_dir()):
                continue
            if len(ancestors) > MAX_DEPTH:
                fault = f"lies more than {MAX_DEPTH} folders deep"
            if fault:
                is_harmless = is_link and name.partition("/")[0] in _DISPENSABLE
                report = self.faults.note if is_harmless else self.faults.add
                report(name.encode(errors="backslashreplace").decode(), fault)
            elif path.is_dir():
                self._scan(name + "/", (*ancestors, path))
            else:
                self._add(name, path)

    def _add(self, name: str, path: Path) -> None:
        self._by_name[name] = path
        parts = name.split("/")
        for depth in reversed(range(len(parts))):
            if _is_ignored(parts[depth]):
                return
            self._by_folder["/".join(parts[:depth])].append("/".join(parts[depth:]))

    def _is_contests_header(self, name: str, path: Path) -> bool:
        """BAPCtools' contests keep one validation.h, to which their problems link."""
        above = self._root.parent
        homes = (above, above.parent) if above.name == "problems" else (above,)
        in_contest = any(path.is_relative_to(it) and (it / "contest.yaml").exists() for it in homes)
        return in_contest and name.endswith(_HEADERS) and path.suffix in _HEADERS and path.is_file()

    def _fault_of_link(self, name: str, path: Path, ancestors: tuple[Path, ...]) -> str | None:
        if not (path.is_relative_to(self._root) or self._is_contests_header(name, path)):
            return "is a link that leaves the package"
        if path in ancestors:
            return "is a link to a folder that holds it"
        return None if path.exists() else "is a link to nothing"


def _fault_of(name: str, path: Path) -> str | None:
    if not name.isprintable():
        return "has a name that is not printable UTF-8"
    if not (path.is_file() or path.is_dir()):
        return "is neither a file nor a folder"
    return None if os.access(path, os.R_OK) else "cannot be read: permission denied"


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "-")) or name == "__pycache__"

"""The files of one problem package. Readers reach the disk only through this."""

import os
from os.path import realpath
from pathlib import Path

from judgehost.contract.archives import MAX_FILES
from judgehost.contract.documents import DocumentError, read_document, read_text
from judgehost.contract.faults import Faults, Fields
from judgehost.contract.problem import Blob, File

MAX_DEPTH = 32


class PackageFiles:
    """Follows links that stay inside the package, and reports those that do not."""

    def __init__(self, folder: Path, faults: Faults) -> None:
        self.faults = faults
        self.paths: dict[str, Path] = {}  # of the files handed out so far, by SHA-256
        self._root = Path(realpath(folder))
        self._by_name: dict[str, Path] = {}
        self._blobs: dict[Path, Blob] = {}
        self._entries_left = MAX_FILES
        self._scan("", (self._root,))

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def names_in(self, folder: str) -> list[str]:
        """Relative to `folder`, at any depth, without the names that the format ignores."""
        prefix = f"{folder}/" if folder else ""
        inside = (name[len(prefix) :] for name in self._by_name if name.startswith(prefix))
        return [name for name in inside if not any(map(_is_ignored, name.split("/")))]

    def file(self, name: str, relative_to: str = "") -> File:
        path = self._by_name[f"{relative_to}/{name}" if relative_to else name]
        if path not in self._blobs:
            self._blobs[path] = Blob.of_file(path)
            self.paths[self._blobs[path].sha256] = path
        return File(name, self._blobs[path], executable=bool(path.stat().st_mode & 0o100))

    def files_in(self, folder: str) -> tuple[File, ...]:
        return tuple(self.file(name, folder) for name in self.names_in(folder))

    def all_files(self) -> tuple[File, ...]:
        return tuple(map(self.file, self._by_name))

    def head(self, name: str, size: int = 4096) -> bytes:
        with self._by_name[name].open("rb") as file:
            return file.read(size)

    def text(self, name: str) -> str | None:
        try:
            return read_text(self._by_name[name]) if name in self else None
        except DocumentError as error:
            self.faults.add(name, str(error))
            return None

    def fields(self, name: str) -> Fields:
        """The keys of a YAML file, which has none if it is absent."""
        content = None
        try:
            content = read_document(self._by_name[name]) if name in self else None
        except DocumentError as error:
            self.faults.add(name, str(error))
        return Fields(content, self.faults, name)

    def _scan(self, prefix: str, ancestors: tuple[Path, ...]) -> None:
        for entry in sorted(ancestors[-1].iterdir()):
            name = prefix + entry.name
            self._entries_left -= 1
            if self._entries_left < 0:
                self.faults.add(".", f"holds more than {MAX_FILES:,} files")
                return
            path = Path(realpath(entry)) if entry.is_symlink() else entry
            fault = self._fault_of(entry.name, path, ancestors)
            if _is_ignored(entry.name) and (fault or path.is_dir()):
                continue
            if fault:
                self.faults.add(name.encode(errors="backslashreplace").decode(), fault)
            elif path.is_dir():
                self._scan(name + "/", (*ancestors, path))
            else:
                self._by_name[name] = path

    def _fault_of(self, name: str, path: Path, ancestors: tuple[Path, ...]) -> str | None:
        if not name.isprintable():
            return "has a name that is not printable UTF-8"
        if not path.is_relative_to(self._root):
            return "is a link that leaves the package"
        if path in ancestors:
            return "is a link to a folder that holds it"
        if not path.exists():
            return "is a link to nothing"
        if not (path.is_file() or path.is_dir()):
            return "is neither a file nor a folder"
        if not os.access(path, os.R_OK):
            return "cannot be read: permission denied"
        if len(ancestors) > MAX_DEPTH:
            return f"lies more than {MAX_DEPTH} folders deep"
        return None


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "-")) or name == "__pycache__"

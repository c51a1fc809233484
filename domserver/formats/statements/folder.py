"""The statement's folder, which is all that a conversion can read, and the warnings about it."""

import posixpath
from collections.abc import Iterable, Mapping

from domserver.formats.statements import limits
from domserver.formats.statements.limits import StatementError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp", ".pdf")  # best first
_LONGEST_WARNING = 200


class Folder:
    def __init__(self, files: Mapping[str, bytes], statement: str) -> None:
        self._files = files
        self._names = frozenset(files)  # `in` would make a lazy mapping load the file
        self._base = posixpath.dirname(statement)
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        if len(message) > _LONGEST_WARNING:
            message = message[:_LONGEST_WARNING] + "…"
        if len(self.warnings) < limits.WARNINGS and message not in self.warnings:
            self.warnings.append(message)
            if len(self.warnings) == limits.WARNINGS:
                self.warnings.append("Any further warnings are left out.")

    def find(self, reference: str, suffixes: Iterable[str]) -> str | None:
        """The file that `reference` names once one of `suffixes` is added."""
        path = posixpath.normpath(posixpath.join(self._base, reference.strip()))
        return next((path + suffix for suffix in suffixes if path + suffix in self._names), None)

    def find_image(self, reference: str) -> str | None:
        has_suffix = reference.strip().lower().endswith(IMAGE_SUFFIXES)
        return self.find(reference, [""] if has_suffix else IMAGE_SUFFIXES)

    def read(self, name: str) -> str:
        if name not in self._names:
            raise StatementError(f"{name} is not in the statement's folder.")
        content = self._files[name]
        if len(content) > limits.SOURCE_BYTES:
            raise StatementError(f"{name} is larger than {limits.SOURCE_BYTES // 1024} KiB.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise StatementError(f"{name} is not UTF-8: see byte {error.start}.") from error
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")

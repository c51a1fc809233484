"""An ICPC package's files, with its version of the format and its constants."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from judgehost.contract import values
from judgehost.contract.documents import MAX_DOCUMENT_BYTES
from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import File

_LEGACY = ("legacy", "legacy-icpc")
_DRAFTS = ("2023-07-draft", "2023-07")
_version = values.one_of(*_LEGACY, *_DRAFTS, "2025-09-draft", "2025-09")
# A value is quoted, or ends at a comment.
_INI_LINE = re.compile(
    r"""(?m)^[ \t]*([\w-]+)[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*'|(?:(?! #)[^;\n])*)"""
)
_SEQUENCE = re.compile(rb"\{\{([\w.]+)\}\}")
_TEX_COMMAND = re.compile(rb"\\constant\{([\w.]+)\}")


class Source:
    def __init__(self, files: PackageFiles) -> None:
        self.files, self.faults = files, files.faults
        self.config = files.fields("problem.yaml")
        version = self.config.get("problem_format_version", _version) or "legacy"
        self.is_legacy, self.is_draft = version in _LEGACY, version in _DRAFTS
        self._constants = self.config.get("constants", _constants) or {}
        name = "domjudge-problem.ini"
        pairs = _INI_LINE.findall(files.text(name) or "")
        self.ini = Fields({key: it.strip().strip("'\"") for key, it in pairs}, self.faults, name)
        self.has_ini = name in files
        self.input_validator_paths = [
            f"{folder}/{name}"
            for folder in ("input_validators", "input_format_validators")
            for name in files.children_of(folder)
        ]

    def files_at(self, path: str) -> tuple[File, ...]:
        """A program's files, with the constants filled in."""
        return tuple(self._filled(file, _SEQUENCE) for file in self.files.files_at(path))

    def statement_file(self, file: File) -> File:
        if file.name.endswith(".tex"):
            return self._filled(file, _TEX_COMMAND)
        return self._filled(file, _SEQUENCE) if file.name.endswith(".md") else file

    def fields(self, name: str) -> Fields:
        """A YAML file's keys, with the constants filled in."""
        return self.files.fields(name, self.files_at(name)[0].blob if name in self.files else None)

    def first_folder(self, names: Iterable[str]) -> str | None:
        """The one that the package has, of a folder's present and former names."""
        found = [name for name in names if self.files.names_in(name)]
        for other in found[1:]:
            self.faults.note(other, f"is left out, since {found[0]}/ is there too")
        return found[0] if found else None

    def _filled(self, file: File, pattern: re.Pattern[bytes]) -> File:
        if not self._constants:
            return file
        content = self.files.head(file.blob, MAX_DOCUMENT_BYTES)
        growth = sum(len(self._constants.get(name, b"")) for name in pattern.findall(content))
        if not growth:
            return file
        if file.blob.size + growth > MAX_DOCUMENT_BYTES:
            self.faults.add(file.name, f"is over {MAX_DOCUMENT_BYTES >> 20} MiB with its constants")
            return file
        filled = pattern.sub(lambda found: self._constants.get(found[1], found[0]), content)
        return replace(file, blob=self.files.paths.add(filled))


def _constants(value: Any) -> dict[bytes, bytes]:
    constants = {}
    for name, given in values.mapping(value).items():
        variants = given if isinstance(given, dict) else {"value": given}
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or not variants.get("value"):
            raise ValueError(f"{name!r} needs a name of letters, digits and _, and a value")
        for variant, text in variants.items():
            constants[f"{name}.{variant}".encode()] = values.verbatim(text).encode()
        constants[name.encode()] = constants[f"{name}.value".encode()]
    return constants

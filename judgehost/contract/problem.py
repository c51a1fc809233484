"""The problem model, into which every package format is read.

The server stores a problem version as the JSON of a `Problem`, so a new field needs a default.
"""

import hashlib
from pathlib import Path
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Blob(Struct, frozen=True):
    """Names a file's content, wherever it is kept."""

    sha256: Sha256
    size: int

    @classmethod
    def of_bytes(cls, content: bytes) -> Self:
        return cls(hashlib.sha256(content).hexdigest(), len(content))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(hashlib.file_digest(file, "sha256").hexdigest(), file.tell())


class File(Struct, frozen=True):
    name: str  # a relative path with forward slashes
    blob: Blob
    executable: bool = False


class Program(Struct, frozen=True):
    """A jury's program. With no language, it has a `build` script, a `run` script or both."""

    name: str
    files: tuple[File, ...]
    language: str | None


class TestCase(Struct, frozen=True):
    name: str  # the path under data/, without extension: "sample/1"
    input: Blob
    answer: Blob
    validator_args: tuple[str, ...] = ()

    @property
    def is_sample(self) -> bool:
        return self.name.startswith("sample/")


class Limits(Struct, frozen=True):
    time_s: float
    memory_mib: int = 2048
    output_mib: int = 8
    code_kib: int = 256
    compilation_time_s: float = 60
    compilation_memory_mib: int = 2048
    validation_time_s: float = 60
    validation_memory_mib: int = 2048
    validation_output_mib: int = 8


StatementFormat = Literal["tex", "md", "html", "txt", "pdf"]


class Statement(Struct, frozen=True):
    language: str
    format: StatementFormat
    file: File


class Problem(Struct, frozen=True, kw_only=True):
    name: str
    limits: Limits
    tests: tuple[TestCase, ...]  # in judging order
    validators: tuple[Program, ...] = ()  # all must accept; none means the default validator
    statements: tuple[Statement, ...] = ()
    # All that lies beside the statements. Some of it is secret, such as notes on the solution.
    statement_files: tuple[File, ...] = ()
    attachments: tuple[File, ...] = ()

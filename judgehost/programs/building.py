"""Compiles in a box. The result comes out as an archive, so no box ever writes to the host."""

import shutil
import signal
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, Self

from judgehost.context import Context
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.messages import MAX_COMPILE_OUTPUT_BYTES
from judgehost.contract.problem import Limits
from judgehost.contract.text import printable
from judgehost.folders import place_in
from judgehost.programs.commands import expand, toolchain_folders
from judgehost.programs.conventions import (
    Conventions,
    EntryPointError,
    MainFileConventions,
    PythonConventions,
    Sources,
)
from judgehost.programs.java import JavaConventions, JvmConventions
from judgehost.programs.versions import fitting_flags
from judgehost.sandbox.capture import Sink, capture
from judgehost.sandbox.interface import SandboxError, View

_CONVENTIONS = {
    "none": Conventions,
    "main_file": MainFileConventions,
    "python": PythonConventions,
    "jvm": JvmConventions,
    "java": JavaConventions,
}
_MAX_PROGRAM_MIB = 1024
_MAX_FILES = 20_000

_REJECTED = 3
# 126 and 127 are the shell's words for a compiler that it could not start.
_BUILD = f"""
cd /box && cp -R /source/. . || exit 1
"$@" >&2
case $? in 0) ;; 126 | 127) exit 1 ;; *) exit {_REJECTED} ;; esac
exec tar --create --dereference --hard-dereference --file=- .
"""


class CompileError(Exception):
    """The sources are at fault. The message is for their author."""


class CompileTimeoutError(CompileError):
    pass


class Shortcuts(NamedTuple):
    """What makes a compiler faster."""

    flags: Sequence[str]
    folders: Mapping[str, Path]
    source: Path | None = None  # an empty folder for the sources, around which a box may be ready


_NO_SHORTCUTS = Shortcuts((), {})


@dataclass(frozen=True)
class Executable:
    folder: Path
    language: Language | None  # None: the folder has a `run` script
    entry_point: str = ""
    libraries: Mapping[str, Path] = field(default_factory=dict)  # without, it sees all the host's

    def command(self, memory_mib: int) -> list[str]:
        if not self.language:
            return ["/box/run"]
        return expand(self.language.run, memory_mib, entry_point=self.entry_point)

    def folders(self) -> dict[str, Path]:
        return {**_toolchain_of(self.language), **self.libraries, "/box": self.folder}


@dataclass(frozen=True)
class Build:
    executable: Executable
    output: str

    @classmethod
    def of_sources(
        cls,
        context: Context,
        language: Language,
        files: Sources,
        entry_point: str | None,
        limits: Limits,
        shortcuts: Shortcuts = _NO_SHORTCUTS,
    ) -> Self:
        sources = {name: content for name, content in files.items() if language.is_source(name)}
        others = {name: content for name, content in files.items() if name not in sources}
        if not sources and len(others) == 1:
            name, content = others.popitem()
            sources = {f"{PurePosixPath(name).stem}.{language.extensions[0]}": content}
            entry_point = None if entry_point == name else entry_point
        if not sources:
            raise CompileError(f"No file ends in .{' or .'.join(language.extensions)}.")
        if language.lone_stem and len(sources) == 1:
            name, content = sources.popitem()
            sources = {str(PurePosixPath(name).with_stem(language.lone_stem)): content}
            entry_point = None
        conventions = _CONVENTIONS[language.conventions](language)
        sources = conventions.adapt(sources)
        flags = (*fitting_flags(context, language), *shortcuts.flags)
        output = ""
        try:
            main_file = conventions.main_file(sources, entry_point)
            memory_mib = limits.compilation_memory_mib
            command = expand(language.compile, memory_mib, list(sources), flags, main_file)
            files = others | sources
            folder, output = run_build(context, language, files, command, limits, shortcuts)
            entry_point = conventions.entry_point(sources, folder, entry_point)
        except EntryPointError as error:
            raise CompileError(f"{output}{error}\n") from None
        return cls(Executable(folder, language, entry_point), output)

    @classmethod
    def of_scripts(cls, context: Context, files: Sources, limits: Limits) -> Self:
        # Through the shell, which also runs a script that has no #! line.
        command = ["/bin/sh", "-c", "./build" if "build" in files else ":"]
        folder, output = run_build(context, None, files, command, limits)
        if not (folder / "run").is_file():
            raise CompileError(f"{output}There is no file `run` after the build.")
        return cls(Executable(folder, None), output)


def _toolchain_of(language: Language | None) -> dict[str, Path]:
    return toolchain_folders(*([language] if language else all_languages().values()))


def build_view(language: Language | None, shortcuts: Shortcuts, source: Path) -> View:
    folders = {**_toolchain_of(language), **shortcuts.folders, "/source": source}
    return View(folders, scratch=("/box",))


def run_build(
    context: Context,
    language: Language | None,
    files: Mapping[str, bytes],
    command: Sequence[str],
    limits: Limits,
    shortcuts: Shortcuts = _NO_SHORTCUTS,
) -> tuple[Path, str]:
    """Returns a folder with what the command left, and its messages."""
    source, built = shortcuts.source or context.new_folder(), context.new_folder()
    for name, content in files.items():
        with _create(source, name) as file:
            file.write(content)
    view = build_view(language, shortcuts, source)
    time_s, memory_mib = limits.compilation_time_s, limits.compilation_memory_mib
    messages = Sink(MAX_COMPILE_OUTPUT_BYTES)
    with context.sandbox.box(view) as box, tempfile.TemporaryFile(dir=context.folder) as archive:
        outcome, too_much_output = capture(
            box,
            ["/bin/sh", "-c", _BUILD, "build", *command],
            context.untimed_limits(time_s, memory_mib, _MAX_PROGRAM_MIB),
            stdout=Sink(0, archive),
            stderr=messages,
            output_bytes=_MAX_PROGRAM_MIB << 20,
            cancelled=context.cancelled,
        )
        output = printable(messages.head, MAX_COMPILE_OUTPUT_BYTES)
        if outcome.out_of_memory:
            raise CompileError(f"{output}\nCompiling took more than {memory_mib} MiB of memory.")
        if outcome.cpu_s > time_s or outcome.out_of_wall_time:
            raise CompileTimeoutError(f"{output}\nCompiling took more than {time_s:g} s.")
        if too_much_output or outcome.status == -signal.SIGXFSZ:
            raise CompileError(f"{output}\nThe compiler wrote more than {_MAX_PROGRAM_MIB} MiB.")
        if outcome.status == _REJECTED:
            raise CompileError(output)
        if outcome.status != 0:
            raise SandboxError(f"cannot run {command[0]} (status {outcome.status}): {output}")
        archive.seek(0)
        unpack(archive, built)
    return built, output


def unpack(archive: BinaryIO, folder: Path) -> None:
    """Takes the content of regular files, and nothing else that the archive says."""
    try:
        with tarfile.open(fileobj=archive, mode="r:") as members:
            for count, member in enumerate(members):
                if count > _MAX_FILES:
                    raise CompileError(f"Compiling left more than {_MAX_FILES} files.")
                if member.isreg() and not member.issparse():
                    content = members.extractfile(member)
                    assert content
                    with _create(folder, member.name) as file:
                        shutil.copyfileobj(content, file)
    except tarfile.TarError as error:
        raise SandboxError(f"the build's archive is damaged: {error}") from None


def _create(folder: Path, name: str) -> BinaryIO:
    """A new file that every box's user may read and execute, whatever the umask."""
    path = place_in(folder, name)
    path.touch(exist_ok=False)
    path.chmod(0o755)
    return path.open("r+b")

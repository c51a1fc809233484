"""A language's commands, and the files that they need to see."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from judgehost.contract.languages import Language
from judgehost.sandbox.interface import SEARCH_PATH, SandboxError

_JVM_OVERHEAD_MIB = 64
_LARGEST_JVM_STACK_MIB = 1024
# A toolchain is more than its commands: headers and libraries come in packages of their own.
_PACKAGE_DATABASES = ("/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/pacman/local")


class NotInstalledError(SandboxError):
    pass


def expand(
    template: Sequence[str],
    memory_mib: int,
    sources: Sequence[str] = (),
    flags: Sequence[str] = (),
    entry_point: str = "",
) -> list[str]:
    # A heap as large as the limit would let garbage grow until the kernel kills the program.
    heap_mib = max(memory_mib - _JVM_OVERHEAD_MIB - memory_mib // 128, memory_mib // 2)
    values = {
        "entry_point": entry_point,
        "heap_mib": heap_mib,
        "stack_mib": min(memory_mib, _LARGEST_JVM_STACK_MIB),
    }
    command = [locate(template[0])]
    for word in template[1:]:
        if word == "{sources}":
            command += [f"./{name}" for name in sources]
        elif word == "{flags}":
            command += [flag.format_map(values) for flag in flags]
        else:
            command.append(word.format_map(values))
    return command


def locate(program: str) -> str:
    """Boxes see the system's programs at the host's paths."""
    path = program if program.startswith("/") else shutil.which(program, path=SEARCH_PATH)
    if not path:
        raise NotInstalledError(f"{program} is not installed in {SEARCH_PATH}")
    return path


def fingerprint(language: Language) -> list[tuple[int, int, int]]:
    """Changes whenever the toolchain may have. It is cheap enough to take for every submission."""
    programs = {command[0] for command in (language.compile, language.run, language.version)}
    stamps = []
    for name in (*sorted(programs), *_PACKAGE_DATABASES):
        with suppress(NotInstalledError, OSError):
            status = Path(locate(name)).stat()
            stamps.append((status.st_ino, status.st_size, status.st_ctime_ns))
    return stamps


def toolchain_folders(*languages: Language) -> dict[str, Path]:
    patterns = [pattern.lstrip("/") for language in languages for pattern in language.folders]
    return {str(it): it for pattern in patterns for it in Path("/").glob(pattern) if it.is_dir()}

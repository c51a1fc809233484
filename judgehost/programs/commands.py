"""A language's commands, and the files that they need to see."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from judgehost.contract.commands import filled_in
from judgehost.contract.languages import Language
from judgehost.sandbox.interface import SEARCH_PATH, SandboxError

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
    return [locate(template[0]), *filled_in(template[1:], memory_mib, sources, flags, entry_point)]


def locate(program: str) -> str:
    """Boxes see the system's programs at the host's paths."""
    path = program if program.startswith("/box/") else shutil.which(program, path=SEARCH_PATH)
    if not path:
        where = "" if program.startswith("/") else f" in {SEARCH_PATH}"
        raise NotInstalledError(f"{program} is not installed{where}")
    return path


def is_installed(language: Language) -> bool:
    try:
        for program in _programs_of(language):
            locate(program)
    except NotInstalledError:
        return False
    return all(matching_folders([it]) for it in language.folders if "*" not in it)


def fingerprint(language: Language) -> list[tuple[int, int, int]]:
    """Changes whenever the toolchain may have. It is cheap enough to take for every submission."""
    stamps = []
    for name in (*_programs_of(language), *language.folders, *_PACKAGE_DATABASES):
        with suppress(NotInstalledError, OSError):
            status = Path(name if name.startswith("/") else locate(name)).stat()
            stamps.append((status.st_ino, status.st_size, status.st_ctime_ns))
    return stamps


def toolchain_folders(*languages: Language) -> dict[str, Path]:
    patterns = {pattern for language in languages for pattern in language.folders}
    return {str(folder): folder for folder in matching_folders(patterns)}


def matching_folders(patterns: Iterable[str]) -> list[Path]:
    found = {it for pattern in patterns for it in Path("/").glob(pattern.lstrip("/"))}
    return sorted(it for it in found if it.is_dir())


def _programs_of(language: Language) -> list[str]:
    return sorted({command[0] for command in (language.compile, language.run, language.version)})

"""Third-party libraries. A box sees stand-ins for their folders, which hold only those allowed."""

import logging
import re
import shutil
import tempfile
import threading
from collections.abc import Collection, Iterable
from importlib.resources import files
from pathlib import Path

import msgspec

from judgehost.context import Context
from judgehost.contract.languages import Language
from judgehost.programs.commands import expand, matching_folders, toolchain_folders
from judgehost.programs.shelf import key_of
from judgehost.programs.trials import AMPLE, run_trial
from judgehost.sandbox.interface import SandboxError

log = logging.getLogger(__name__)

_FINDER = files(__package__).joinpath("find_library.py").read_text()


class MissingLibraryError(Exception):
    """The submission may import a library that this host cannot provide."""


class Libraries:
    def __init__(self, work: Path) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._needs: dict[str, list[Path] | None] = {}  # None: it cannot be imported
        self._views: dict[str, dict[str, Path]] = {}

    def available(self, language: Language) -> tuple[str, ...]:
        """Of those that have been tried."""
        return tuple(it for it in _installed(language) if self._needs.get(_key(language, it)))

    def untried(self, language: Language) -> list[str]:
        return [it for it in _installed(language) if _key(language, it) not in self._needs]

    def named_in(
        self, context: Context, language: Language, sources: Iterable[bytes]
    ) -> tuple[str, ...]:
        """Those that these sources may want, and can have. For the jury's own solutions."""
        words = {word.decode() for source in sources for word in re.findall(rb"\w+", source)}
        for name in words.intersection(self.untried(language)):
            self.try_out(context, language, name)
        return tuple(name for name in self.available(language) if name in words)

    def try_out(self, context: Context, language: Language, name: str) -> list[Path] | None:
        """A library counts only if it can also be imported with all others hidden."""
        key = _key(language, name)
        command = expand((language.run[0], "-c"), AMPLE.memory_mib)
        toolchain = toolchain_folders(language)
        try:
            printed = run_trial(context, toolchain, [*command, _FINDER, name]).printed
            needs = list(map(Path, msgspec.json.decode(printed.splitlines()[-1], type=list[str])))
            view = self._view(language, needs)
            run_trial(context, toolchain | view, [*command, f"import {name}"])
        except (SandboxError, msgspec.DecodeError, IndexError) as error:
            log.info("%s cannot import %s", language.id, name)
            log.debug("%s", error)
            self._needs[key] = None
        else:
            self._needs[key] = needs
        return self._needs[key]

    def view(self, context: Context, language: Language, names: Iterable[str]) -> dict[str, Path]:
        """Folders to add to the view of a program that may import these."""
        if not language.library_folders:
            return {}
        needs: set[Path] = set()
        for name in names:
            found = name in _installed(language) and (
                self._needs.get(_key(language, name)) or self.try_out(context, language, name)
            )
            if not found:
                raise MissingLibraryError(f"{language.name} has no library {name} on this host")
            needs.update(found)
        return self._view(language, needs)

    def _view(self, language: Language, needs: Collection[Path]) -> dict[str, Path]:
        key = _key(language, sorted(map(str, needs)))
        with self._lock:
            if key not in self._views or not all(it.is_dir() for it in self._views[key].values()):
                view: dict[str, Path] = {}
                for folder in matching_folders(language.library_folders):
                    view |= self._stand_in(folder, [it for it in needs if it.parent == folder])
                self._views[key] = view
            return self._views[key]

    def _stand_in(self, folder: Path, entries: Iterable[Path]) -> dict[str, Path]:
        """Packages are mounted where they were, so their relative links hold. Files are copied."""
        stand_in = Path(tempfile.mkdtemp(dir=self._work))
        stand_in.chmod(0o755)
        view = {str(folder): stand_in}
        for entry in sorted(entries):
            if entry.is_dir():
                (stand_in / entry.name).mkdir()
                view[str(entry)] = entry
            else:
                shutil.copyfile(entry, stand_in / entry.name)
            (stand_in / entry.name).chmod(0o755)
        return view


def _installed(language: Language) -> list[str]:
    folders = matching_folders(language.library_folders)
    present = {entry.name.partition(".")[0] for folder in folders for entry in folder.iterdir()}
    return [name for name in language.libraries if name in present]


def _key(language: Language, subject: object) -> str:
    """Installing, upgrading or removing a library changes its folder's time."""
    folders = matching_folders(language.library_folders)
    return key_of(language.id, [(str(it), it.stat().st_mtime_ns) for it in folders], subject)

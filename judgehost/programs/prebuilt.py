"""Files that make a compiler faster: precompiled headers, class-data archives."""

import logging
import re
import shutil
import threading
from collections import Counter
from pathlib import Path

from judgehost.context import Context
from judgehost.contract.languages import Language, Prebuilt
from judgehost.contract.problem import Limits
from judgehost.programs import shelf
from judgehost.programs.building import CompileError, Shortcuts, run_build
from judgehost.programs.commands import expand, fingerprint
from judgehost.programs.conventions import Sources
from judgehost.programs.versions import fitting_flags

log = logging.getLogger(__name__)

_FOLDER_IN_BOX = "/prebuilt"
# Building costs about what three submissions gain, which a short-lived judgehost never earns back.
_MISSES_BEFORE_BUILDING = 3
_LIMITS = Limits(time_s=1, compilation_time_s=300)

# A backslash can splice lines, and so move the end of a comment. Such sources get no header.
_FIRST_INCLUDE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:[ \t\r\n]|//[^\\\r\n]*+[\r\n]|/\*(?:[^*\\]|\*(?!/))*+\*/)*+"
    rb"#[ \t]*+include[ \t]*+<([\w+./]++)>"
)


def first_include(source: bytes) -> str | None:
    """The header that a source starts with, after nothing but comments and space."""
    found = _FIRST_INCLUDE.match(source)
    return found[1].decode() if found else None


class PrebuiltFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ready: set[Path] = set()
        self._failed: set[Path] = set()
        self._misses: Counter[Path] = Counter()
        self._locks: dict[Path, threading.Lock] = {}

    def shortcuts(self, context: Context, language: Language, files: Sources) -> Shortcuts:
        """Those that suit these files, and are at hand or worth building now."""
        flags = [
            flag
            for path, its in language.flags_if_found.items()
            if Path(path).exists()
            for flag in its
        ]
        headers = {first_include(it) for name, it in files.items() if language.is_source(name)}
        for recipe in language.prebuilt:
            if recipe.first_include is None or headers == {recipe.first_include}:
                entry = self._entry(language, recipe)
                self._misses[entry] += entry not in self._ready
                wanted = self._misses[entry] > _MISSES_BEFORE_BUILDING
                if self._provide(context, language, recipe, may_build=wanted):
                    return Shortcuts((*flags, *recipe.flags), {_FOLDER_IN_BOX: entry})
        return Shortcuts(tuple(flags), {})

    def lacks_any(self, language: Language) -> bool:
        entries = {self._entry(language, recipe) for recipe in language.prebuilt}
        return not entries <= self._ready | self._failed

    def build_all(self, context: Context, language: Language) -> None:
        for recipe in language.prebuilt:
            self._provide(context, language, recipe, may_build=True)

    def _entry(self, language: Language, recipe: Prebuilt) -> Path:
        name = f"{language.id}-{language.prebuilt.index(recipe)}"
        return self._folder / f"{name}-{shelf.key_of(language, fingerprint(language))}"

    def _provide(
        self, context: Context, language: Language, recipe: Prebuilt, may_build: bool
    ) -> bool:
        """Never waits for another thread's build: compiling without is faster."""
        entry = self._entry(language, recipe)
        if entry in self._ready and entry.is_dir():
            return True
        lock = self._locks.setdefault(entry, threading.Lock())
        if entry in self._failed or not lock.acquire(blocking=False):
            return False
        try:
            self._ready.discard(entry)
            if not shelf.is_intact(entry):
                if not may_build:
                    return False
                self._build(context, language, recipe, entry)
            self._ready.add(entry)
            return True
        except (CompileError, OSError) as error:
            log.warning(
                "%s will compile more slowly. Cannot prepare for it: %s", language.id, error
            )
            self._failed.add(entry)
            return False
        finally:
            lock.release()

    def _build(self, context: Context, language: Language, recipe: Prebuilt, entry: Path) -> None:
        for outdated in self._folder.glob(f"{entry.name.rpartition('-')[0]}-*"):
            shutil.rmtree(outdated, ignore_errors=True)
        files = {name: text.encode() for name, text in recipe.files.items()}
        flags = fitting_flags(context, language)
        command = expand(recipe.build, _LIMITS.compilation_memory_mib, list(files), flags)
        built, _ = run_build(context, language, files, command, _LIMITS)
        shelf.publish(built, entry)
        log.info("Prepared %s for %s", recipe.first_include or "the compiler", language.id)

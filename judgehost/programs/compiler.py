"""Builds submissions by the fastest way that gives the same program."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from cachetools import LRUCache

from judgehost.cache import load_into_memory
from judgehost.context import Context
from judgehost.contract.languages import Language
from judgehost.contract.problem import Limits
from judgehost.programs.building import (
    Build,
    CompileError,
    CompileTimeoutError,
    Shortcuts,
    build_view,
)
from judgehost.programs.commands import fingerprint
from judgehost.programs.conventions import Sources
from judgehost.programs.prebuilt import PrebuiltFiles
from judgehost.programs.shelf import key_of
from judgehost.sandbox.interface import PreparesBoxes

CACHE_BYTES = 512 << 20
_LEAST_ENTRY_BYTES = 256 << 10  # so that the number of entries is bounded too


class _Builds(LRUCache[str, Build]):
    @staticmethod
    def getsizeof(value: Build) -> int:
        on_disk = sum(512 * it.stat().st_blocks for it in value.executable.folder.rglob("*"))
        # Compilers' messages stay in memory, which is dearer.
        return max(on_disk + 64 * len(value.output), _LEAST_ENTRY_BYTES)

    def popitem(self) -> tuple[str, Build]:
        key, build = super().popitem()
        shutil.rmtree(build.executable.folder, ignore_errors=True)
        return key, build


class Compiler:
    """Remembers only builds that succeeded, so a host's passing fault is never repeated."""

    def __init__(self, prebuilt: Path, work: Path, cache_bytes: int = CACHE_BYTES) -> None:
        self.prebuilt = PrebuiltFiles(prebuilt)
        self._work = work
        self._lock = threading.Lock()
        self._builds = _Builds(cache_bytes)
        self._next_sources: dict[str, Path] = {}

    def build(
        self,
        context: Context,
        language: Language,
        files: Sources,
        entry_point: str | None,
        limits: Limits,
    ) -> Build:
        bounds = (limits.compilation_time_s, limits.compilation_memory_mib)
        key = key_of(language, fingerprint(language), files, entry_point, bounds)
        with self._lock, suppress(KeyError, OSError):
            return _linked(self._builds[key], context.new_folder(), into_memory=True)
        build = self.build_anew(context, language, files, entry_point, limits)
        with self._lock:
            if key not in self._builds:
                folder = self._work / f"build-{key}"
                try:
                    self._builds[key] = _linked(build, folder)
                except (OSError, ValueError):  # the disk, or the whole cache, is too small
                    shutil.rmtree(folder, ignore_errors=True)
        return build

    def build_anew(
        self,
        context: Context,
        language: Language,
        files: Sources,
        entry_point: str | None,
        limits: Limits,
    ) -> Build:
        shortcuts = self.prebuilt.shortcuts(context, language, files)
        try:
            with self._with_prepared_box(context, language, shortcuts) as fastest:
                return Build.of_sources(context, language, files, entry_point, limits, fastest)
        except CompileError as error:
            if not shortcuts.flags or isinstance(error, CompileTimeoutError):
                raise
        # Only the language's plain command may reject a submission.
        return Build.of_sources(context, language, files, entry_point, limits)

    @contextmanager
    def _with_prepared_box(
        self, context: Context, language: Language, shortcuts: Shortcuts
    ) -> Iterator[Shortcuts]:
        """Uses the box that the last build of this kind left ready, and leaves a new one."""
        kind = key_of(
            language.id, fingerprint(language), list(map(str, shortcuts.folders.values()))
        )
        source = self._next_sources.pop(kind, None)
        try:
            yield shortcuts._replace(source=source)
        finally:
            if source:
                shutil.rmtree(source, ignore_errors=True)
        with self._lock, suppress(OSError):
            if isinstance(context.sandbox, PreparesBoxes) and kind not in self._next_sources:
                source = Path(tempfile.mkdtemp(dir=self._work))
                source.chmod(0o755)
                context.sandbox.prepare(build_view(language, shortcuts, source))
                self._next_sources[kind] = source


def _linked(build: Build, folder: Path, into_memory: bool = False) -> Build:
    """With links of its own, a build outlives both its context and its place in the cache."""

    def link(source: str, target: str) -> None:
        os.link(source, target)
        if into_memory:
            load_into_memory(Path(target))

    shutil.copytree(build.executable.folder, folder, copy_function=link, dirs_exist_ok=True)
    return replace(build, executable=replace(build.executable, folder=folder))

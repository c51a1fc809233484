"""Builds submissions by the fastest way that gives the same program."""

import os
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cachetools import LRUCache

from judgehost.cache import load_into_memory
from judgehost.context import Context
from judgehost.contract.languages import Language
from judgehost.contract.problem import Limits
from judgehost.programs.building import Build, CompileError, CompileTimeoutError
from judgehost.programs.commands import fingerprint
from judgehost.programs.conventions import Sources
from judgehost.programs.prebuilt import PrebuiltFiles
from judgehost.programs.shelf import key_of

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
        if shortcuts.flags:
            try:
                return Build.of_sources(context, language, files, entry_point, limits, shortcuts)
            except CompileTimeoutError:
                raise
            except CompileError:
                pass  # only the language's plain command may reject a submission
        return Build.of_sources(context, language, files, entry_point, limits)


def _linked(build: Build, folder: Path, into_memory: bool = False) -> Build:
    """With links of its own, a build outlives both its context and its place in the cache."""

    def link(source: str, target: str) -> None:
        os.link(source, target)
        if into_memory:
            load_into_memory(Path(target))

    shutil.copytree(build.executable.folder, folder, copy_function=link, dirs_exist_ok=True)
    return replace(build, executable=replace(build.executable, folder=folder))

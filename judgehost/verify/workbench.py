"""What the parts of one verification share."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from judgehost.cache import Download
from judgehost.checkers.rulings import Ruling
from judgehost.contract.checks import OutputCase
from judgehost.contract.problem import Blob, Program
from judgehost.judge import Judge
from judgehost.sandbox.capture import CancelledError
from judgehost.verify.checklist import Known

T = TypeVar("T")

_LISTED = 5

# Is told how many steps were added, and how many were finished.
Progress = Callable[[int, int], None]


class Findings(NamedTuple):
    faults: list[str]
    warnings: list[str]


@dataclass
class Memory:
    """What has run so far. A verification that is given it again goes on from there."""

    # By solution and validators, then by time limit.
    tests: dict[tuple[str, tuple[Program, ...]], dict[float, Known]] = field(default_factory=dict)
    inputs: dict[tuple[Program, bytes], str | None] = field(default_factory=dict)
    outputs: dict[OutputCase, Ruling] = field(default_factory=dict)


class Options(NamedTuple):
    workers: int = 1  # how many slots it takes; it may borrow idle ones besides
    all_tests: bool = False
    progress: Progress = lambda added, finished: None


@dataclass(frozen=True)
class Workbench:
    judge: Judge
    download: Download
    cancelled: threading.Event
    options: Options
    memory: Memory
    _pool: ThreadPoolExecutor

    def fetch(self, blob: Blob) -> Path:
        return self.judge.blobs.path(blob, self.download)

    def store(self, content: bytes) -> Blob:
        blob = Blob.of_bytes(content)
        self.judge.blobs.path(blob, lambda _, file: file.writelines([content]))
        return blob

    def start(self, step: Callable[[], T]) -> Future[T]:
        def run() -> T:
            if self.cancelled.is_set():
                raise CancelledError
            result = step()
            self.options.progress(0, 1)
            return result

        self.options.progress(1, 0)
        return self._pool.submit(run)

    def each(self, steps: Iterable[Callable[[], T]]) -> list[T]:
        return [future.result() for future in list(map(self.start, steps))]


@contextmanager
def open_workbench(
    judge: Judge,
    download: Download,
    cancelled: threading.Event,
    options: Options,
    memory: Memory | None = None,
) -> Iterator[Workbench]:
    pool = ThreadPoolExecutor(options.workers, "verify")
    try:
        yield Workbench(judge, download, cancelled, options, memory or Memory(), pool)
    finally:
        pool.shutdown(cancel_futures=True)


def first_few(lines: list[str]) -> list[str]:
    rest = len(lines) - _LISTED
    return lines if rest < 2 else [*lines[:_LISTED], f"and {rest} more of this kind"]

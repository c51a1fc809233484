"""Fetches a contest's test data before it is needed."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import msgspec

from judgehost.cache import BlobCache, DamagedBlobError
from judgehost.client import Client, RefusedError, UnreachableError
from judgehost.contract.problem import Blob, Problem

log = logging.getLogger(__name__)

ASKS_EVERY_S = 20.0
_BUSY_S = 1.0


def keep_preloading(
    client: Client, cache: BlobCache, is_idle: Callable[[], bool], stop: threading.Event
) -> None:
    """Only while no run could be disturbed, and only into room that is spare."""
    fetch = partial(cache.path, download=partial(client.download, cancelled=stop))
    done: set[Blob] = set()

    def preload(described: Blob) -> None:
        problem = msgspec.json.decode(fetch(described).read_bytes(), type=Problem)
        for blob in _data_of(problem):
            while not is_idle():
                if stop.wait(_BUSY_S):
                    return
            if not cache.has_spare_room(blob):
                return
            fetch(blob)
        log.info("Preloaded %s", problem.name)
        cache.note_problem(described)
        done.add(described)

    while not stop.is_set():
        with suppress(UnreachableError, RefusedError):
            for described in client.problems_to_preload():
                try:
                    if described not in done:
                        preload(described)
                except (RefusedError, DamagedBlobError, OSError) as error:
                    log.warning("Cannot preload a problem: %s", error)
        stop.wait(ASKS_EVERY_S)


def _data_of(problem: Problem) -> Iterator[Blob]:
    for test in problem.tests:
        yield from (test.input, test.answer, *(file.blob for file in test.files))

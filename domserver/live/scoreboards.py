"""Keeps every board that has been asked for in step with the event log."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.errors import NotFoundError
from domserver.live.boards import Board
from domserver.queries.contests import ContestView, contest_with_key
from domserver.queries.teams import list_groups
from domserver.queries.visibility import require_standings
from domserver.storage import events
from domserver.storage.base import release_connection
from domserver.storage.memory import current_memory
from domserver.storage.models.log import EventKind

SETUP_KINDS = (
    EventKind.CONTEST,
    EventKind.PROBLEM,
    EventKind.GROUP,
    EventKind.ORGANIZATION,
    EventKind.TEAM,
    EventKind.HISTORY,
    EventKind.STANDINGS,
)


class Scoreboards:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._boards: LRUCache[tuple[int, Audience, str | None], Board] = LRUCache(64)
        self._position = 0

    @contextmanager
    def read(
        self, contest: ContestView, audience: Audience, group_id: str | None = None
    ) -> Iterator[Board]:
        """The board holds everything committed so far, and stands still within the block.

        A team gets the public's board: one with its own frozen results would show a false rank.
        """
        require_standings(contest, audience)
        if group_id and group_id not in (group.id for group in list_groups(contest)):
            raise NotFoundError(f"The contest has no group {group_id!r}.")
        key = (contest.key, JURY if audience.is_jury else PUBLIC, group_id or None)
        position = current_memory().position
        release_connection()
        with self._lock:
            if not self._boards:
                self._position = position
            elif position > self._position:
                self._catch_up(position)
            board = self._boards.get(key)
            if not (board and board.is_current(contest)):
                board = self._boards[key] = Board(contest_with_key(contest.key), *key[1:])
            yield board

    def _catch_up(self, position: int) -> None:
        """A board may have read a change before its event. Reading it again does no harm."""
        while batch := events.read_after(self._position):
            outdated = {change.contest_id for _, change in batch if change.kind in SETUP_KINDS}
            submissions: dict[int | None, set[int]] = defaultdict(set)
            for _, change in batch:
                if change.submission_id:
                    submissions[change.contest_id].add(change.submission_id)
            for key, board in list(self._boards.items()):
                if key[0] in outdated:
                    del self._boards[key]
                elif key[0] in submissions:
                    board.refresh(submissions[key[0]])
            self._position = batch[-1][0]
            if self._position >= position:
                break

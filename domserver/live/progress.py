"""Progress is no event, so each server process looks for itself."""

from collections.abc import Callable

from domserver.queries.progress import Progress, progress_at_the_front


class ProgressWatch:
    def __init__(self) -> None:
        self.listeners: list[Callable[[list[Progress]], None]] = []
        self._known: dict[int, Progress] = {}

    def tick(self) -> None:
        current = progress_at_the_front() if self.listeners else {}
        changed = [it for key, it in current.items() if self._known.get(key) != it]
        self._known = current
        for listener in self.listeners if changed else ():
            listener(changed)

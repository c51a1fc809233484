"""What a running daemon says of itself, for `judgehost status`."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from judgehost.folders import locked

_FILE = "status.json"


class Status(msgspec.Struct, frozen=True, kw_only=True):
    pid: int
    server: str
    name: str | None  # these three are None until the server has answered
    lanes: tuple[str, ...] | None
    last_contact: float | None  # in seconds since 1970
    trouble: str | None  # why the last call got no answer
    sandbox: str
    slots: int
    busy_slots: int
    languages: dict[str, str]
    withdrawn: dict[str, str]

    def lines(self) -> Iterator[tuple[str, str]]:
        yield "Judgehost", f"{self.name or 'not yet known to the server'}, process {self.pid}"
        yield "Server", self.server
        ago = self.last_contact and f"{time.time() - self.last_contact:.0f} s ago"
        yield "Last contact", (ago or "never") + (f" ({self.trouble})" if self.trouble else "")
        yield "Slots", f"{self.busy_slots} of {self.slots} busy, in {self.sandbox}"
        if self.lanes is not None:
            yield "Lanes", ", ".join(self.lanes) or "none, as it is drained"
        yield "Languages", ", ".join(self.languages) or "none yet"
        yield from (("Withdrawn", reason) for reason in self.withdrawn.values())


def publish(work: Path, status: Status) -> None:
    with suppress(OSError):  # a full disk must not stop the heartbeat that tells of it
        draft = work / f"{_FILE}.new"
        draft.write_bytes(msgspec.json.encode(status))
        draft.replace(work / _FILE)


def running_daemons(own_folder: Path) -> Iterator[Status]:
    for file in sorted(own_folder.glob(f"work-*/{_FILE}")):
        with suppress(FileNotFoundError):
            if _is_held(file.parent):
                yield msgspec.json.decode(file.read_bytes(), type=Status)


def _is_held(work: Path) -> bool:
    with suppress(BlockingIOError), locked(work, fcntl.LOCK_SH | fcntl.LOCK_NB):
        return False
    return True

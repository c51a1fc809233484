"""Applies changes to the host, all or none, and keeps a record from which to undo them."""

import errno
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from fcntl import LOCK_EX
from pathlib import Path

import msgspec

from judgehost.folders import locked
from judgehost.host.knobs import Change, SwapOff, needed_changes, read_value, swap_areas

# A reboot empties /run, and undoes the changes too.
RECORD = "run/juryroom/tuned.json"


class TuningError(OSError):
    """Its message says in what state the host is."""


def describe(change: Change, undoing: bool = False) -> str:
    if isinstance(change, SwapOff):
        return f"swap on {change.device}: {'off -> on' if undoing else 'on -> off'}"
    old, new = (change.after, change.before) if undoing else (change.before, change.after)
    return f"/{change.file}: {old} -> {new}"


def recorded_changes(root: Path) -> list[Change]:
    try:
        return msgspec.json.decode((root / RECORD).read_bytes(), type=list[Change])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise TuningError(f"{root / RECORD} is damaged ({error}). Remove it, or reboot.") from None


def tune(root: Path) -> list[Change]:
    """Returns what it changed."""
    with _alone(root):
        earlier, changes = recorded_changes(root), needed_changes(root)
        # Recorded first, so that a tune which is killed half-way can be undone.
        _record(root, earlier + changes)
        for count, change in enumerate(changes, 1):
            try:
                _apply(root, change)
            except (OSError, KeyboardInterrupt) as error:
                stuck = _revert_all(root, changes[:count], keep=earlier)
                cause = getattr(error, "strerror", None) or "interrupted"
                raise TuningError(
                    f"Cannot change {describe(change)} ({cause}).\n"
                    + (stuck or "The host is as it was.")
                ) from None
        return changes


def undo(root: Path) -> list[Change]:
    """Returns what it reverted, in that order."""
    with _alone(root):
        changes = recorded_changes(root)
        if stuck := _revert_all(root, changes, keep=[]):
            raise TuningError(stuck)
        return changes[::-1]


@contextmanager
def _alone(root: Path) -> Iterator[None]:
    folder = (root / RECORD).parent
    if not os.access(root / "proc/sys/kernel/randomize_va_space", os.W_OK):
        raise TuningError("Tuning needs root, on the machine itself and not in a container.")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, LOCK_EX):
        yield


def _record(root: Path, changes: list[Change]) -> None:
    if changes:
        fresh = (root / RECORD).with_suffix(".new")
        fresh.write_bytes(msgspec.json.encode(changes))
        fresh.replace(root / RECORD)
    else:
        (root / RECORD).unlink(missing_ok=True)


def _revert_all(root: Path, changes: list[Change], keep: list[Change]) -> str:
    """Says which could not be reverted. Those stay on record, after `keep`."""
    stuck: list[Change] = []
    complaints = []
    for change in reversed(changes):
        try:
            _revert(root, change)
        except OSError as error:
            stuck.insert(0, change)
            complaints.append(f"Cannot restore {describe(change, True)} ({error.strerror}).")
    _record(root, keep + stuck)
    return "\n".join([*complaints, "`judgehost tune --undo` tries again."]) if stuck else ""


def _apply(root: Path, change: Change) -> None:
    if isinstance(change, SwapOff):
        _call("swapoff", "--", change.device)
    else:
        _write(root / change.file, change.after)


def _revert(root: Path, change: Change) -> None:
    if not isinstance(change, SwapOff):
        _write(root / change.file, change.before)
    elif change.device not in (area.device for area in swap_areas(root)):
        priority = ["-p", str(change.priority)] if change.priority >= 0 else []
        _call("swapon", *priority, "--", change.device)


def _write(file: Path, value: str) -> None:
    if read_value(file) != value:
        file.write_text(f"{value}\n", errors="surrogateescape")
        if read_value(file) != value:
            raise OSError(errno.EINVAL, "the kernel kept another value")


def _call(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(errno.EIO, done.stderr.strip() or f"{command[0]} failed")

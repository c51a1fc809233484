"""The judgehost's folder, which several judgehosts may share."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from judgehost.sandbox.interface import SandboxError


class Folders(NamedTuple):
    blobs: Path
    validators: Path
    prebuilt: Path
    work: Path  # this process's alone


def own_folder(top: Path) -> Path:
    # One for each user, as a host may run as root on bubblewrap today and without on isolate later.
    own = top.expanduser().resolve() / f"user-{os.geteuid()}"
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    if own.lstat().st_uid != os.geteuid():
        raise PermissionError(f"{own} belongs to another user")
    own.chmod(0o700)
    for name in ("blobs", "validators", "prebuilt"):
        (own / name).mkdir(exist_ok=True)
    return own


@contextmanager
def open_folders(top: Path) -> Iterator[Folders]:
    """Also removes the work that killed judgehosts left."""
    own = own_folder(top)
    with ExitStack() as held:
        with locked(own, fcntl.LOCK_EX):
            for folder in own.glob("work-*"):
                with (
                    suppress(BlockingIOError, FileNotFoundError),
                    locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB),
                ):
                    shutil.rmtree(folder, ignore_errors=True)
            work = Path(tempfile.mkdtemp(prefix="work-", dir=own))
            held.enter_context(locked(work, fcntl.LOCK_EX))
        held.callback(shutil.rmtree, work, ignore_errors=True)
        yield Folders(own / "blobs", own / "validators", own / "prebuilt", work)


@contextmanager
def locked(folder: Path, how: int) -> Iterator[None]:
    fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(fd, how)
        yield
    finally:
        os.close(fd)


def place_in(folder: Path, name: str) -> Path:
    """Where a file of that name goes. Makes its parents, which every box's user may enter."""
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts or not relative.parts:
        raise SandboxError(f"the file name {name!r} leaves its folder")
    for parent in reversed(relative.parents[:-1]):
        (folder / parent).mkdir(exist_ok=True)
        (folder / parent).chmod(0o755)
    return folder / relative

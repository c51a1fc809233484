"""What every back end offers.

A box sees the toolchain and the folders it was given, all read-only. Whatever it can write to is
held in memory, counts against its memory limit and ends with the run, so results leave a box
through its standard streams alone.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives")
WORKING_FOLDER = "/tmp"
SEARCH_PATH = "/usr/bin:/bin:/usr/local/bin"
ENVIRONMENT = {"PATH": SEARCH_PATH, "HOME": WORKING_FOLDER, "LANG": "C.UTF-8"}
MAX_PROCESSES = 128  # threads count too
MAX_OPEN_FILES = 1024


class SandboxError(Exception):
    """The sandbox or the host failed. It says nothing about the program."""


class View(NamedTuple):
    """The files of a box, beside the system's."""

    folders: Mapping[str, Path]  # path in the box: folder of the host, which all may read
    scratch: tuple[str, ...] = ()

    def all_folders(self) -> dict[str, Path]:
        system = {name: Path(name) for name in SYSTEM_FOLDERS if Path(name).is_dir()}
        return system | dict(self.folders)

    def all_scratch(self) -> tuple[str, ...]:
        return (WORKING_FOLDER, "/dev/shm", *self.scratch)


class RunLimits(NamedTuple):
    """Where a run is killed, and where it runs."""

    cpu_s: float
    wall_s: float
    memory_mib: int  # the stack may use all of it
    file_mib: int
    # The logical processor that the run is kept on. None: those of the judgehost itself.
    core: int | None = None
    # What to count as `Outcome.instructions`: one of the events in `counters`.
    counter: tuple[int, int] | None = None


class Streams(NamedTuple):
    """Descriptors of files or pipes. They stay the caller's."""

    stdin: int
    stdout: int
    stderr: int


class Outcome(NamedTuple):
    status: int  # the exit status, or minus the signal
    cpu_s: float
    wall_s: float
    memory_kib: int
    out_of_memory: bool
    out_of_wall_time: bool
    instructions: int | None = None  # None: not asked for, or the host cannot count them


class Run(Protocol):
    def fileno(self) -> int:
        """Becomes readable when the run has ended. The limits hold without anyone waiting."""

    def kill(self) -> None:
        """Asks for the run to end now."""

    def wait(self) -> Outcome:
        """Called exactly once. No process of the run is left when it returns."""


class Box(Protocol):
    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> Run:
        """One run at a time, each with new processes, cgroup, IPC and scratch space."""


class Sandbox(Protocol):
    """Any thread may open boxes. Runs that overlap never have the same user."""

    name: str

    def box(self, view: View) -> AbstractContextManager[Box]: ...

    def close(self) -> None: ...


@runtime_checkable
class PreparesBoxes(Protocol):
    """A sandbox whose boxes take time to open."""

    def prepare(self, view: View) -> None:
        """Starts on a box that will be asked for. Its folders may still be filled meanwhile."""


def refuse_host_shortage(out_of_memory: bool, peak_kib: int | None, limits: RunLimits) -> None:
    """A cgroup also counts the kills that came of the whole host running out of memory."""
    if out_of_memory and peak_kib is not None and peak_kib < 0.9 * (limits.memory_mib << 10):
        raise SandboxError(
            f"the host ran out of memory when the program had {peak_kib >> 10} MiB "
            f"of its {limits.memory_mib} MiB"
        )

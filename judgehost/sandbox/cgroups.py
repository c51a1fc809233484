"""A cgroup for one run at a time, beneath this process's own, on cgroup v1 or v2.

Everything goes through descriptors, since the launcher cannot see /sys once it is inside a box.
"""

import errno
import os
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from judgehost.sandbox.interface import SandboxError
from judgehost.sandbox.reservations import reserve_each

_PREFIX = "juryroom-run-"
_LEAF = "juryroom-processes"


def own_cgroup(controller: str) -> Path | None:
    """This process's cgroup in the v1 hierarchy of `controller`. The name "" stands for v2."""
    memberships = (line.split(":", 2) for line in _lines("/proc/self/cgroup"))
    path = next((Path(it[2]) for it in memberships if controller in it[1].split(",")), None)
    for line in reversed(_lines("/proc/self/mountinfo")):
        _, _, _, root, mount_point, *_, kind, _, options = line.split(" ")
        in_v1 = kind == "cgroup" and controller in options.split(",")
        if path and path.is_relative_to(root) and (in_v1 if controller else kind == "cgroup2"):
            return Path(mount_point) / path.relative_to(root)
    return None


def _lines(path: str) -> list[str]:
    return Path(path).read_text(errors="surrogateescape").splitlines()


class RunCgroup(ABC):
    _members_file: str

    def __init__(self, uid: int, *parents: Path) -> None:
        self._name = f"{_PREFIX}{uid}"
        self._parents = [os.open(parent, os.O_RDONLY | os.O_DIRECTORY) for parent in parents]
        for parent in parents:
            _remove_abandoned(parent)

    def create(self, memory_bytes: int) -> None:
        self.remove()
        for parent in self._parents:
            # Two v1 controllers may share a hierarchy.
            with suppress(FileExistsError):
                os.mkdir(self._name, dir_fd=parent)
        self.limit_memory(memory_bytes)

    def remove(self) -> None:
        for parent in self._parents:
            with suppress(FileNotFoundError):
                os.rmdir(self._name, dir_fd=parent)

    def open_entrances(self) -> list[int]:
        """A process joins by writing 0 to each."""
        return [self._open(self._members_file, os.O_WRONLY, parent) for parent in self._parents]

    @abstractmethod
    def cpu_s(self) -> float: ...

    @abstractmethod
    def peak_kib(self) -> int | None: ...

    @abstractmethod
    def out_of_memory(self) -> bool: ...

    @abstractmethod
    def limit_memory(self, memory_bytes: int) -> None: ...

    def _open(self, file: str, flags: int, parent: int) -> int:
        return os.open(f"{self._name}/{file}", flags, dir_fd=parent)

    def _write(self, file: str, value: int) -> None:
        with os.fdopen(self._open(file, os.O_WRONLY, self._parents[0]), "wb", 0) as control:
            control.write(b"%d" % value)

    def _read(self, file: str, key: bytes | None = None, parent_index: int = 0) -> int:
        with os.fdopen(
            self._open(file, os.O_RDONLY, self._parents[parent_index]), "rb", 0
        ) as control:
            words = control.read(4096).split()
        return int(words[words.index(key) + 1 if key else 0])


class _V1(RunCgroup):
    _members_file = "tasks"  # unlike cgroup.procs, it takes no machine-wide lock

    def cpu_s(self) -> float:
        return self._read("cpuacct.usage", parent_index=1) / 1e9

    def peak_kib(self) -> int:
        return self._read("memory.max_usage_in_bytes") >> 10

    def out_of_memory(self) -> bool:
        return self._read("memory.oom_control", b"oom_kill") > 0

    def limit_memory(self, memory_bytes: int) -> None:
        self._write("memory.limit_in_bytes", memory_bytes)
        self._write("memory.swappiness", 0)
        with suppress(FileNotFoundError):  # the kernel does not account for swap
            self._write("memory.memsw.limit_in_bytes", memory_bytes)


class _V2(RunCgroup):
    _members_file = "cgroup.procs"

    def cpu_s(self) -> float:
        return self._read("cpu.stat", b"usage_usec") / 1e6

    def peak_kib(self) -> int | None:
        with suppress(FileNotFoundError):  # before Linux 5.19
            return self._read("memory.peak") >> 10
        return None

    def out_of_memory(self) -> bool:
        return self._read("memory.events", b"oom_kill") > 0

    def limit_memory(self, memory_bytes: int) -> None:
        self._write("memory.max", memory_bytes)
        with suppress(FileNotFoundError):  # the kernel does not account for swap
            self._write("memory.swap.max", 0)


def run_cgroup(uid: int) -> RunCgroup:
    memory, cpu, unified = own_cgroup("memory"), own_cgroup("cpuacct"), own_cgroup("")
    if memory and cpu:
        return _V1(uid, memory, cpu)
    if not unified:
        raise SandboxError("neither cgroup v2 nor v1's memory and cpuacct are mounted")
    parent = unified.parent if unified.name == _LEAF else unified
    _hand_down_memory(parent)
    return _V2(uid, parent)


def _hand_down_memory(parent: Path) -> None:
    """Cgroup v2 allows that only where the parent holds no process, so those move to a leaf."""
    if "memory" not in (parent / "cgroup.controllers").read_text().split():
        raise SandboxError(f"the cgroup {parent} has no memory controller")
    for _ in range(20):
        try:
            (parent / "cgroup.subtree_control").write_text("+memory")
            return
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
        (parent / _LEAF).mkdir(exist_ok=True)
        for pid in (parent / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                (parent / _LEAF / "cgroup.procs").write_text(pid)
    raise SandboxError(f"the processes of the cgroup {parent} cannot be moved to a leaf")


def _remove_abandoned(parent: Path) -> None:
    uids = [int(path.name.removeprefix(_PREFIX)) for path in parent.glob(f"{_PREFIX}[0-9]*")]
    for reservation in reserve_each("uid", uids):
        with reservation.holder, suppress(OSError):
            (parent / f"{_PREFIX}{reservation.number}").rmdir()

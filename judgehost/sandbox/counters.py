"""The processor's event counters, through perf_event_open(2)."""

import ctypes
import os
import struct

Event = tuple[int, int]  # perf's type and config

INSTRUCTIONS: Event = (0, 1)
TASK_CLOCK: Event = (1, 1)  # nanoseconds, counted in software, so that every machine has it

_SYSTEM_CALLS = {"x86_64": 298, "aarch64": 241, "riscv64": 241}
_DISABLED, _INHERIT, _EXCLUDE_KERNEL, _EXCLUDE_HV, _ENABLE_ON_EXEC = 1, 2, 32, 64, 4096
_WITH_TIMES_ENABLED_AND_RUNNING = 1 | 2
_FD_CLOEXEC = 8
_ATTRIBUTES = struct.Struct("=IIQ16xQQ16x")

_syscall = ctypes.CDLL(None).syscall


def attributes(event: Event) -> bytes:
    """Counts in user mode, from the next exec, in a process and in all that it starts."""
    flags = _DISABLED | _INHERIT | _EXCLUDE_KERNEL | _EXCLUDE_HV | _ENABLE_ON_EXEC
    kind, config = event
    return _ATTRIBUTES.pack(kind, _ATTRIBUTES.size, config, _WITH_TIMES_ENABLED_AND_RUNNING, flags)


def open_counter(event: Event) -> int | None:
    """For what this thread's children will execute. None if the machine cannot count it."""
    number = _SYSTEM_CALLS.get(os.uname().machine)
    if number is None:
        return None
    this_thread, any_cpu, no_group, flags = map(ctypes.c_long, (0, -1, -1, _FD_CLOEXEC))
    fd = _syscall(ctypes.c_long(number), attributes(event), this_thread, any_cpu, no_group, flags)
    return int(fd) if fd >= 0 else None


def read_counter(fd: int) -> int | None:
    """None if the counter had to take turns with others, and so missed part of the run."""
    count, enabled_ns, running_ns = struct.unpack("=3Q", os.read(fd, 24))
    return int(count) if running_ns == enabled_ns else None

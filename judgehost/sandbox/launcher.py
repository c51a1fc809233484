"""The process that starts and watches the runs of one user, inside walls that bubblewrap built.

Running bubblewrap for every test would cost more than a small test does. So it builds a box's
namespaces once, and this process enters them and adds what has to be new for each run. It has one
thread and few imports, so that it forks safely and fast. When the judgehost dies, its channel
closes, and it ends the run and removes the cgroup.
"""

import ctypes
import os
import resource
import signal
import socket
import struct
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NoReturn

from judgehost.sandbox.counters import open_counter, read_counter
from judgehost.sandbox.interface import (
    ENVIRONMENT,
    MAX_OPEN_FILES,
    MAX_PROCESSES,
    WORKING_FOLDER,
    Outcome,
    RunLimits,
    SandboxError,
    refuse_host_shortage,
)
from judgehost.sandbox.launcher_loop import LauncherLoop

NAMESPACES = ("mnt", "net", "uts")

_CLONE_NEWNS, _CLONE_NEWIPC, _CLONE_NEWPID = 0x20000, 0x8000000, 0x20000000
_MS_NOSUID_NODEV = 2 | 4
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _PR_SET_NO_NEW_PRIVS = 22, 2, 38
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)
_setns, _unshare, _mount, _prctl = _libc.setns, _libc.unshare, _libc.mount, _libc.prctl
_mount.argtypes = [*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p]
_prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]


def _call(function: Any, *arguments: object) -> None:
    if function(*arguments) < 0:
        raise OSError(f"{function.__name__}: {os.strerror(ctypes.get_errno())}")


def _fork(child: Callable[[], object], errors: int) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            child()
        except BaseException as error:
            os.write(errors, str(error).encode(errors="replace"))
        finally:
            os._exit(1)
    return pid


def _start_init(lifeline: int) -> int:
    """Process 1 of a run. When it ends, with the launcher at the latest, so do all the others.

    It only has to wait, and `cat` does that at a fraction of the cost of a forked Python.
    """
    streams = [(os.POSIX_SPAWN_DUP2, lifeline, 0), (os.POSIX_SPAWN_DUP2, 1, 2)]
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # inherited, so that it reaps orphans
    try:
        return os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=streams)
    finally:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


class _Launcher(LauncherLoop):
    def __init__(self, channel: socket.socket, uid: int, seccomp_filter: bytes) -> None:
        super().__init__(channel, uid, seccomp_filter)
        self._filter = ctypes.create_string_buffer(seccomp_filter)
        self._filter_header = struct.pack(
            "HP", len(seccomp_filter) // _BPF_INSTRUCTION_BYTES, ctypes.addressof(self._filter)
        )
        self._own_pid_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)
        self._lifeline, self._lifeline_end = os.pipe()

    def _run(
        self, command: list[str], limits: RunLimits, scratch: list[str], fds: list[int]
    ) -> Outcome:
        streams, walls = fds[:3], fds[3:]
        self._cgroup.create(limits.memory_mib << 20)
        entrances = self._cgroup.open_entrances()
        errors, errors_end = os.pipe()
        with ExitStack() as held:
            held.callback(os.close, errors)
            for wall in walls:
                _call(_setns, wall, 0)
            _call(_unshare, _CLONE_NEWPID)
            init = _start_init(self._lifeline)
            os.sched_setaffinity(init, self._housekeeping)
            counter = open_counter(limits.counter) if limits.counter else None
            if counter is not None:
                held.callback(os.close, counter)
            started = time.monotonic()
            program = _fork(
                lambda: self._become(command, limits, scratch, streams, entrances), errors_end
            )
            _call(_setns, self._own_pid_namespace, _CLONE_NEWPID)
            for fd in (*fds, *entrances, errors_end):
                os.close(fd)
            try:
                ended = os.pidfd_open(program)
                held.callback(os.close, ended)
                self._watch(ended, limits, started)
                wall_s = time.monotonic() - started
            finally:
                os.kill(init, signal.SIGKILL)
                _, status, usage = os.wait4(program, 0)
                _, init_status = os.waitpid(init, 0)
            if os.waitstatus_to_exitcode(init_status) != -signal.SIGKILL:
                raise SandboxError("the run's first process ended by itself")
            if failure := os.read(errors, 4096):
                raise SandboxError(f"cannot start {command[0]}: {failure.decode()}")
            instructions = None if counter is None else read_counter(counter)
        peak_kib, out_of_memory = self._cgroup.peak_kib(), self._cgroup.out_of_memory()
        refuse_host_shortage(out_of_memory, peak_kib, limits)
        return Outcome(
            status=os.waitstatus_to_exitcode(status),
            cpu_s=self._cgroup.cpu_s(),
            wall_s=wall_s,
            memory_kib=peak_kib or usage.ru_maxrss,
            out_of_memory=out_of_memory,
            out_of_wall_time=wall_s > limits.wall_s,
            instructions=instructions,
        )

    def _become(
        self,
        command: list[str],
        limits: RunLimits,
        scratch: list[str],
        streams: list[int],
        entrances: list[int],
    ) -> NoReturn:
        os.setsid()
        _call(_unshare, _CLONE_NEWNS | _CLONE_NEWIPC)
        _call(_mount, b"proc", b"/proc", b"proc", _MS_NOSUID_NODEV, b"hidepid=2")
        for folder in scratch:
            _call(_mount, b"tmpfs", folder.encode(), b"tmpfs", _MS_NOSUID_NODEV, None)
        os.chdir(WORKING_FOLDER)
        for number, fd in enumerate(streams):
            os.dup2(fd, number)
        for kind, limit in (
            (resource.RLIMIT_STACK, limits.memory_mib << 20),
            (resource.RLIMIT_FSIZE, limits.file_mib << 20),
            (resource.RLIMIT_NPROC, MAX_PROCESSES),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_MEMLOCK, 0),
        ):
            resource.setrlimit(kind, (limit, limit))
        # Python ignores these two, and exec would keep it so.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        _call(_prctl, _PR_SET_NO_NEW_PRIVS, 1, None, 0, 0)
        # As late as may be, so that little of the above is charged to the program.
        for entrance in entrances:
            os.write(entrance, b"0")
        os.setgroups([])
        os.setresgid(self._uid, self._uid, self._uid)
        os.setresuid(self._uid, self._uid, self._uid)
        _call(_prctl, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._filter_header, 0, 0)
        os.execve(command[0], command, ENVIRONMENT)


main = _Launcher.main

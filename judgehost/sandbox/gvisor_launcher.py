"""The process that boots a gVisor kernel for each run, and watches it.

runsc runs inside bubblewrap, which shows it no more of the host than the program is to see, and
whose tmpfs and process namespace take all of its state with them. runsc changes the owner of its
standard streams, so it gets only channels made for it. The program's own streams follow as a
message, once the kernel has booted and its cost is known.
"""

import ctypes
import json
import os
import select
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from judgehost.sandbox.interface import (
    ENVIRONMENT,
    MAX_OPEN_FILES,
    MAX_PROCESSES,
    SYSTEM_FOLDERS,
    WORKING_FOLDER,
    Outcome,
    RunLimits,
    SandboxError,
    refuse_host_shortage,
)
from judgehost.sandbox.launcher_loop import LauncherLoop

_BOOT_PATIENCE_S = (15, 120)  # a boot that stalls gets a second try
_BOOT_MIB = 512
# gVisor keeps page tables and bookkeeping of its own for the program's memory and threads.
_MARGIN_MIB = 16
_ROOT, _INIT = "/view", "/.init"
_PR_SET_CHILD_SUBREAPER = 36


class Files(NamedTuple):
    bwrap: str
    runsc: str
    folders: dict[str, str]
    scratch: list[str]


class _Launcher(LauncherLoop):
    def _run(
        self, command: list[str], limits: RunLimits, files: list[object], fds: list[int]
    ) -> Outcome:
        *streams, init = fds
        given = Files._make(files)
        specification = _specification(command, limits, given, self._uid)
        with ExitStack() as held:
            for fd in fds:
                held.callback(os.close, fd)
            for patience_s in _BOOT_PATIENCE_S:
                self._cgroup.create((limits.memory_mib + _BOOT_MIB) << 20)
                os.lseek(init, 0, os.SEEK_SET)
                with self._boot(specification, given, init) as (kernel, log):
                    ready, _, _ = select.select([kernel, self._channel], [], [], patience_s)
                    if self._channel in ready:
                        return Outcome(-signal.SIGKILL, 0, 0, 0, False, False)
                    if _message(kernel) == "ready":
                        return self._time(kernel, log, limits, streams)
                    complaint = _waiting_in(log)
            raise SandboxError(f"gVisor did not boot: {complaint}")

    def _time(
        self, kernel: socket.socket, log: int, limits: RunLimits, streams: list[int]
    ) -> Outcome:
        boot_kib = self._cgroup.peak_kib()
        if boot_kib is None:
            raise SandboxError("on cgroup v2, it needs Linux 5.19 to measure memory")
        self._cgroup.limit_memory((boot_kib << 10) + (limits.memory_mib + _MARGIN_MIB << 20))
        boot_s, started = self._cgroup.cpu_s(), time.monotonic()
        socket.send_fds(kernel, [self._seccomp_filter], streams)
        for fd in streams:  # a peer must see the end of a pipe that the program closes
            os.dup2(log, fd, inheritable=False)
        self._watch(kernel.fileno(), limits._replace(cpu_s=boot_s + limits.cpu_s), started)
        report = _message(kernel)
        cpu_s, wall_s = self._cgroup.cpu_s() - boot_s, time.monotonic() - started
        memory_kib = (self._cgroup.peak_kib() or boot_kib) - boot_kib
        out_of_memory = self._cgroup.out_of_memory()
        refuse_host_shortage(out_of_memory, memory_kib, limits)
        if report is None or out_of_memory:
            status = -signal.SIGKILL.value
        elif report.isdigit():
            status = os.waitstatus_to_exitcode(int(report))
        else:
            raise SandboxError(f"gVisor failed: {report or _waiting_in(log)}")
        return Outcome(status, cpu_s, wall_s, memory_kib, out_of_memory, wall_s > limits.wall_s)

    @contextmanager
    def _boot(
        self, specification: object, files: Files, init: int
    ) -> Iterator[tuple[socket.socket, int]]:
        """Yields the channel to process 1 and runsc's output. Leaves no process."""
        with ExitStack() as held:
            with ExitStack() as given:
                kernel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                held.enter_context(kernel)
                given.enter_context(far_end)
                log, log_end = os.pipe()
                held.callback(os.close, log)
                config = os.memfd_create("config")
                entrances = self._cgroup.open_entrances()
                for fd in (log_end, config, *entrances):
                    given.callback(os.close, fd)
                os.pwrite(config, json.dumps(specification).encode(), 0)
                walls = subprocess.Popen(
                    _command(files, config, init),
                    stdin=far_end.fileno(),
                    stdout=log_end,
                    stderr=log_end,
                    pass_fds=[config, init],
                    env={},
                    start_new_session=True,
                    preexec_fn=lambda: [os.write(entrance, b"0") for entrance in entrances],
                )
                held.callback(_end, walls)
            yield kernel, log


def _end(walls: subprocess.Popen[bytes]) -> None:
    """The group holds the namespace's process 1, which is reaped after all the others."""
    os.killpg(walls.pid, signal.SIGKILL)
    walls.wait()
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _message(kernel: socket.socket) -> str | None:
    """None: it has said nothing yet. Empty: it has died."""
    try:
        return kernel.recv(4096, socket.MSG_DONTWAIT).decode(errors="replace")
    except BlockingIOError:
        return None
    except ConnectionError:
        return ""


def _waiting_in(log: int) -> str:
    ready, _, _ = select.select([log], [], [], 0)
    return os.read(log, 2000).decode(errors="replace").strip() if ready else "it said nothing"


def _command(files: Files, config: int, init: int) -> list[str]:
    command = [files.bwrap, "--die-with-parent", "--unshare-pid", "--unshare-net", "--unshare-ipc"]
    command += ["--dev", "/dev", "--proc", "/proc", "--dir", "/tmp"]
    command += ["--ro-bind", files.runsc, "/runsc", "--file", str(config), "/bundle/config.json"]
    for inside in ("/dev", "/proc", "/sys", *files.scratch):
        command += ["--dir", _ROOT + inside]
    for inside, outside in files.folders.items():
        parent = PurePosixPath(_ROOT + inside).parent
        command += ["--dir", str(parent), "--ro-bind", outside, _ROOT + inside]
    command += ["--perms", "0500", "--file", str(init), _ROOT + _INIT]
    options = ["--root=/state", "--network=none", "--ignore-cgroups"]
    options.append("--host-fifo=open")  # a communication task's; a box can make none on the host
    return [*command, "/runsc", *options, "run", "--bundle=/bundle", "box"]


def _has_fifo(inside: str, outside: str) -> bool:
    return inside not in SYSTEM_FOLDERS and any(it.is_fifo() for it in Path(outside).iterdir())


def _writable_fifos(folder: str) -> dict[str, object]:
    """gVisor writes to no FIFO on a read-only mount. The host's mount beneath stays read-only."""
    return {"type": "bind", "source": _ROOT + folder, "destination": folder, "options": ["rw"]}


def _specification(command: list[str], limits: RunLimits, files: Files, uid: int) -> object:
    """An OCI bundle's config.json. Its root and capabilities are gVisor's, not the host's."""
    bounds = (limits.memory_mib << 20, limits.file_mib << 20, MAX_PROCESSES, MAX_OPEN_FILES)
    capabilities = ["CAP_SETUID", "CAP_SETGID", "CAP_SYS_RESOURCE"]
    scratch = {"type": "tmpfs", "source": "tmpfs", "options": ["nosuid", "nodev", "mode=1777"]}
    return {
        "ociVersion": "1.0.2",
        "hostname": "box",
        "root": {"path": _ROOT, "readonly": True},
        "process": {
            "user": {"uid": 0, "gid": 0},
            "cwd": "/",
            "env": [f"{name}={value}" for name, value in ENVIRONMENT.items()],
            "args": [_INIT, str(uid), WORKING_FOLDER, *map(str, bounds), *command],
            "capabilities": dict.fromkeys(("bounding", "effective", "permitted"), capabilities),
        },
        "mounts": [scratch | {"destination": folder} for folder in files.scratch]
        + [_writable_fifos(it) for it, outside in files.folders.items() if _has_fifo(it, outside)],
        "linux": {"namespaces": [{"type": it} for it in ("pid", "network", "ipc", "uts", "mount")]},
    }


def main(uid: int, reservation: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    _Launcher.main(uid, reservation)

"""isolate in cgroup mode, 1.10 and 2.x.

A used box remembers its memory peak and its kills, so every run gets a new one. A thread makes
them ahead of time, which keeps `--init` and `--cleanup` out of a test's cost.
"""

import os
import re
import shutil
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

from judgehost.sandbox.confinement import Confinement, build_confiner
from judgehost.sandbox.interface import (
    ENVIRONMENT,
    MAX_OPEN_FILES,
    MAX_PROCESSES,
    SEARCH_PATH,
    WORKING_FOLDER,
    Outcome,
    RunLimits,
    SandboxError,
    Streams,
    View,
    refuse_host_shortage,
)
from judgehost.sandbox.reservations import IDS_PER_KIND, Reservation, reserve_each

OLDEST_USABLE = (1, 10)
OLDEST_WITHOUT_LEAKS = (2, 6)
_SPARE_BOXES = 2
_BUSY_BOXES_TO_SKIP = 64


def find_isolate() -> str | None:
    """Also where this user may not run it."""
    return shutil.which("isolate", os.F_OK, ":".join([*os.get_exec_path(), SEARCH_PATH]))


class Isolate:
    def __init__(self, first_box: int, oldest: tuple[int, int] = OLDEST_USABLE) -> None:
        program = find_isolate()
        if not program:
            raise SandboxError("it is not installed")
        if not os.access(program, os.X_OK):
            raise SandboxError(
                f"this user may not run {program}. Join the group isolate, and log in again"
            )
        self.program = program
        found = re.search(r"(\d+)\.(\d+)\S*", self._call("--version"))
        if not found:
            raise SandboxError(f"{program} --version names no version")
        if (int(found[1]), int(found[2])) < oldest:
            raise SandboxError(f"{found[0]} is older than {oldest[0]}.{oldest[1]}")
        self.name = f"isolate {found[0]}"
        self.confiner = build_confiner()
        self._box_ids = range(first_box, first_box + IDS_PER_KIND)
        self._box_root: Path | None = None
        self._lock = threading.Lock()
        self._spare: deque[Future[Reservation]] = deque()
        self._renewer = ThreadPoolExecutor(thread_name_prefix="isolate")

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        yield _Box(self, _view_options(view))

    def close(self) -> None:
        self._renewer.shutdown()
        while self._spare:
            renewal = self._spare.pop()
            if not renewal.exception():
                renewal.result().release()
        self._remove_unreserved()
        os.close(self.confiner)

    def take_box(self) -> Reservation:
        with self._lock:
            while len(self._spare) < _SPARE_BOXES:
                self._spare.append(self._renewer.submit(self._new_box))
            renewal = self._spare.popleft()
        return renewal.result()

    def give_back(self, box: Reservation) -> None:
        with self._lock:
            self._spare.append(self._renewer.submit(self._renew_or_replace, box))

    def _remove_unreserved(self) -> None:
        """Removes the boxes that nobody holds: those given up, and those of killed judgehosts."""
        names = self._box_root.glob("[0-9]*") if self._box_root else ()
        numbers = [int(path.name) for path in names if path.name.isdigit()]
        for box in reserve_each("box", set(numbers).intersection(self._box_ids)):
            with box.holder, suppress(SandboxError):
                self._manage(box, "--cleanup")

    def _renew_or_replace(self, box: Reservation) -> Reservation:
        try:
            return self._renew(box)
        except SandboxError:
            return self._new_box()

    def _new_box(self) -> Reservation:
        # A free id may be another user's, or still hold the last run of a killed judgehost.
        failure = SandboxError("all box ids are taken")
        for box in islice(reserve_each("box", self._box_ids), _BUSY_BOXES_TO_SKIP):
            try:
                return self._renew(box)
            except SandboxError as error:
                failure = error
        raise failure

    def _renew(self, box: Reservation) -> Reservation:
        try:
            self._manage(box, "--cleanup")
            folder = Path(self._manage(box, "--init").strip())
        except (SandboxError, OSError):
            box.release()
            raise
        if not self._box_root:
            self._box_root = folder.parent
            self._remove_unreserved()
        return box

    def _manage(self, box: Reservation, action: str) -> str:
        return self._call("--cg", f"--box-id={box.number}", action)

    def _call(self, *arguments: str) -> str:
        done = subprocess.run(
            [self.program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={},
            start_new_session=True,
            check=False,
        )
        if done.returncode:
            raise SandboxError(f"isolate {arguments[-1]}: {done.stderr.strip()}")
        return done.stdout


def _view_options(view: View) -> list[str]:
    # isolate enters /box before it looks at --chdir, so there has to be one.
    unused_box = [] if "/box" in (*view.folders, *view.scratch) else ["--dir=/box=tmpfs:fs"]
    return [
        "--no-default-dirs",
        "--dir=/dev:dev:norec",
        "--dir=/proc=proc:fs",
        *(f"--dir={inside}={outside}" for inside, outside in view.all_folders().items()),
        *(f"--dir={inside}=tmpfs:fs:rw" for inside in view.all_scratch()),
        *unused_box,
        f"--chdir={WORKING_FOLDER}",
        *(f"--env={name}={value}" for name, value in ENVIRONMENT.items()),
    ]


class _Box:
    def __init__(self, isolate: Isolate, options: list[str]) -> None:
        self._isolate = isolate
        self._options = options

    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> "_Run":
        with ExitStack() as held:
            box = self._isolate.take_box()
            held.callback(self._isolate.give_back, box)
            meta = os.memfd_create("meta")
            held.callback(os.close, meta)
            confinement = Confinement(self._isolate.confiner, limits)
            held.callback(confinement.close)
            arguments = [
                self._isolate.program,
                "--cg",
                f"--box-id={box.number}",
                "--silent",
                f"--meta=/proc/self/fd/{meta}",
                f"--time={limits.cpu_s:.3f}",
                f"--wall-time={limits.wall_s:.3f}",
                f"--cg-mem={limits.memory_mib << 10}",
                f"--stack={limits.memory_mib << 10}",
                f"--fsize={limits.file_mib << 10}",
                f"--processes={MAX_PROCESSES}",
                f"--open-files={MAX_OPEN_FILES}",
                *self._options,
                "--inherit-fds",
                "--run",
                "--",
                *confinement.command_prefix,
                *command,
            ]
            keeper = subprocess.Popen(
                arguments,
                stdin=streams.stdin,
                stdout=streams.stdout,
                stderr=streams.stderr,
                pass_fds=[meta, *confinement.descriptors],
                env={},
                start_new_session=True,
            )
            held.callback(keeper.wait)
            confinement.tie_to_this_process(keeper.pid)
            if limits.core is not None:
                # Only for speed: the housekeeping core is busy making the next box.
                with suppress(OSError):
                    os.sched_setaffinity(keeper.pid, {limits.core})
            ended = os.pidfd_open(keeper.pid)
            held.callback(os.close, ended)
            return _Run(keeper, ended, meta, confinement, limits, held.pop_all())


class _Run:
    def __init__(
        self,
        keeper: subprocess.Popen[bytes],
        ended: int,
        meta: int,
        confinement: Confinement,
        limits: RunLimits,
        held: ExitStack,
    ) -> None:
        self._keeper = keeper
        self._ended = ended
        self._meta = meta
        self._confinement = confinement
        self._limits = limits
        self._held = held
        self._killed = False

    def fileno(self) -> int:
        return self._ended

    def kill(self) -> None:
        self._killed = True
        self._keeper.terminate()

    def wait(self) -> Outcome:
        with self._held:
            status = self._keeper.wait()
            meta = os.pread(self._meta, 1 << 16, 0).decode(errors="replace")
            if self._killed and status == -signal.SIGTERM:  # before it had started the program
                return Outcome(-signal.SIGKILL, 0, 0, 0, False, False)
            if status not in (0, 1) and "status:XX" not in meta:
                raise SandboxError(f"isolate ended with status {status}")
            outcome = parse_meta(meta, self._limits, self._killed)
            counted = self._confinement.instructions(outcome.status == -signal.SIGKILL)
        return outcome._replace(instructions=counted)


def parse_meta(text: str, limits: RunLimits, killed_by_us: bool = False) -> Outcome:
    meta = dict(line.partition(":")[::2] for line in text.splitlines())
    message = meta.get("message", "")
    if meta.get("status") == "XX" or (message == "Interrupted" and not killed_by_us):
        raise SandboxError(f"isolate: {message}")
    try:
        if "killed" in meta or meta.get("status") == "TO":
            status = -signal.SIGKILL
        else:
            status = -int(meta["exitsig"]) if "exitsig" in meta else int(meta["exitcode"])
        # cgroup v2 keeps no peak before Linux 5.19.
        peak_kib = int(meta["cg-mem"]) if "cg-mem" in meta else None
        outcome = Outcome(
            status=status,
            cpu_s=float(meta["time"]),
            wall_s=float(meta["time-wall"]),
            memory_kib=peak_kib or int(meta["max-rss"]),
            out_of_memory="cg-oom-killed" in meta,
            out_of_wall_time="wall clock" in message,
        )
    except (KeyError, ValueError) as error:
        raise SandboxError(f"isolate's report is incomplete ({error}): {text!r}") from None
    refuse_host_shortage(outcome.out_of_memory, peak_kib, limits)
    return outcome

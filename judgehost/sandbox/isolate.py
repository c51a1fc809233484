"""isolate in cgroup mode, 1.10 and 2.x.

A used box remembers its memory peak and its kills, so every run gets a new one. A thread makes
them ahead of time, which keeps `--init` and `--cleanup` out of a test's cost. While tests
are short, the next one's `--run` is started ahead as well, and waits for its streams.
"""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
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
_SPARE_BOXES = 3
_SHORT_RUN_S = 0.02
# isolate's wall clock runs while a prepared run waits, so each limit is given this much more.
_LONGEST_WAIT_S = 0.05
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
        self._init_cleans_up = int(found[1]) >= 2
        self._box_root: Path | None = None
        self._lock = threading.Lock()
        self._spare: deque[Future[Reservation]] = deque()
        self._renewer = ThreadPoolExecutor(thread_name_prefix="isolate")

    @contextmanager
    def box(self, view: View) -> Iterator["_Box"]:
        with closing(_Box(self, _view_options(view))) as box:
            yield box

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
            if not self._may_init_over(box):
                self._manage(box, "--cleanup")
            folder = Path(self._manage(box, "--init").strip())
        except (SandboxError, OSError):
            box.release()
            raise
        if not self._box_root:
            self._box_root = folder.parent
            self._remove_unreserved()
        return box

    def _may_init_over(self, box: Reservation) -> bool:
        """`--init` makes the cgroups anew. Before 2.0 it first wants the box's folder gone."""
        if self._box_root and not self._init_cleans_up:
            with suppress(OSError):  # only root may
                (self._box_root / f"{box.number}/box").rmdir()
                return True
        return self._init_cleans_up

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
        self._previous: _Run | None = None
        self._prepared: _Run | None = None

    def start(self, command: Sequence[str], limits: RunLimits, streams: Streams) -> "_Run":
        request = (tuple(command), limits)
        if self._prepared and not self._prepared.can_serve(request):
            self.close()
        run, self._prepared = self._prepared or _Run(self._isolate, self._options, request), None
        try:
            run.begin(streams)
        except OSError:
            run.discard()
            raise
        if self._previous and self._previous.request == request and self._previous.was_short:
            with suppress(SandboxError, OSError):  # the next start meets it again
                self._prepared = _Run(self._isolate, self._options, request)
        self._previous = run
        return run

    def close(self) -> None:
        prepared, self._prepared = self._prepared, None
        if prepared:
            prepared.discard()


@contextmanager
def _also_on(core: int | None) -> Iterator[None]:
    """Lets what this thread starts use the run's core too: housekeeping alone cannot keep up."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, before if core is None else before | {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


_Request = tuple[tuple[str, ...], RunLimits]


class _Run:
    def __init__(self, isolate: Isolate, options: list[str], request: _Request) -> None:
        self.request = request
        self.was_short = False
        self._killed = False
        command, limits = request
        with ExitStack() as held:
            box = isolate.take_box()
            held.callback(isolate.give_back, box)
            self._meta = os.memfd_create("meta")
            held.callback(os.close, self._meta)
            self._confinement = Confinement(isolate.confiner, limits)
            held.callback(self._confinement.close)
            arguments = [
                isolate.program,
                "--cg",
                f"--box-id={box.number}",
                "--silent",
                f"--meta=/proc/self/fd/{self._meta}",
                f"--time={limits.cpu_s:.3f}",
                f"--wall-time={limits.wall_s + _LONGEST_WAIT_S:.3f}",
                f"--cg-mem={limits.memory_mib << 10}",
                f"--stack={limits.memory_mib << 10}",
                f"--fsize={limits.file_mib << 10}",
                f"--processes={MAX_PROCESSES}",
                f"--open-files={MAX_OPEN_FILES}",
                *options,
                "--inherit-fds",
                "--run",
                "--",
                *self._confinement.command_prefix,
                *command,
            ]
            self._prepared_at = time.monotonic()
            with _also_on(limits.core):
                self._keeper = subprocess.Popen(
                    arguments,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[self._meta, *self._confinement.descriptors],
                    env={},
                    start_new_session=True,
                )
            held.callback(self._keeper.wait)
            held.callback(self._keeper.terminate)
            self._confinement.tie_to_this_process(self._keeper.pid)
            self._ended = os.pidfd_open(self._keeper.pid)
            held.callback(os.close, self._ended)
            self._held = held.pop_all()

    def can_serve(self, request: _Request) -> bool:
        return request == self.request and time.monotonic() - self._prepared_at < _LONGEST_WAIT_S

    def begin(self, streams: Streams) -> None:
        self._confinement.begin(streams)

    def discard(self) -> None:
        self._held.close()

    def fileno(self) -> int:
        return self._ended

    def kill(self) -> None:
        self._killed = True
        self._keeper.terminate()

    def wait(self) -> Outcome:
        _, limits = self.request
        with self._held:
            status = self._keeper.wait()
            meta = os.pread(self._meta, 1 << 16, 0).decode(errors="replace")
            if self._killed and status == -signal.SIGTERM:  # before it had started the program
                return Outcome(-signal.SIGKILL, 0, 0, 0, False, False)
            if status not in (0, 1) and "status:XX" not in meta:
                raise SandboxError(f"isolate ended with status {status}")
            outcome = self._confinement.amend(parse_meta(meta, limits, self._killed))
        self.was_short = outcome.wall_s < _SHORT_RUN_S
        is_late = outcome.out_of_wall_time or outcome.wall_s > limits.wall_s
        return outcome._replace(out_of_wall_time=is_late)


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

"""What a judgehost has on the machine. Other judgehosts may be running beside it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# Orphans go to this process and not to init, so it ends only when all of the command's have.
_WARDEN = """
import ctypes, os, sys
assert ctypes.CDLL(None).prctl(36, ctypes.c_ulong(1)) == 0  # PR_SET_CHILD_SUBREAPER
print(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), flush=True)
try:
    while True:
        os.wait()
except ChildProcessError:
    pass
"""


def start_with_warden(command, **options):
    """The warden, and the command's process id."""
    warden = subprocess.Popen(
        [sys.executable, "-S", "-c", _WARDEN, *command], stdout=subprocess.PIPE, **options
    )
    with warden.stdout:
        return warden, int(warden.stdout.readline())


def descendants(ancestor):
    """The names of the living ones, by process id."""
    children = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(FileNotFoundError, ProcessLookupError):
            head, _, tail = file.read_text(errors="replace").rpartition(") ")
            state, parent = tail.split()[:2]
            if state != "Z":
                children.setdefault(int(parent), {})[int(file.parent.name)] = head.split("(", 1)[1]
    found, unvisited = {}, [ancestor]
    while unvisited:
        generation = children.get(unvisited.pop(), {})
        found |= generation
        unvisited += generation
    return found


def boxed_processes(ancestor):
    """Of a C program, and of gVisor, which names its own "exe"."""
    return {pid: name for pid, name in descendants(ancestor).items() if name in (".main", "exe")}


def status_of(pid, key):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":", 1) for line in lines)[key].split()[0]


def cgroups_of(uids, boxes):
    names = {f"juryroom-run-{uid}" for uid in uids} | {f"box-{box}" for box in boxes}
    # Unlike glob, walk passes over a cgroup that another judgehost has just removed.
    return [Path(top, it) for top, found, _ in os.walk("/sys/fs/cgroup") for it in names & {*found}]

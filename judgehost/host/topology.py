"""The machine's physical cores, as far as this process may use them."""

import os
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SYSFS = Path("/sys")


class Core(NamedTuple):
    cpus: tuple[int, ...]  # the usable ones among its SMT siblings, in order
    siblings: tuple[int, ...]  # all of them
    isolated: bool  # the scheduler moves nothing here by itself


def parse_cpu_list(text: str) -> set[int]:
    """The kernel's notation, as in "0-3,8"."""
    ranges = (part.split("-") for part in text.strip().split(",") if part[:1].isdigit())
    return {cpu for ends in ranges for cpu in range(int(ends[0]), int(ends[-1]) + 1)}


def physical_cores(
    sysfs: Path = SYSFS, affinity: Set[int] | None = None, cpuset: Set[int] | None = None
) -> list[Core]:
    """`affinity` and `cpuset` are this process's unless given."""
    folder = sysfs / "devices/system/cpu"
    usable = set(os.sched_getaffinity(0) if affinity is None else affinity)
    isolated = _read_cpus(folder / "isolated")
    if isolated:
        permitted = _own_cpuset() if cpuset is None else cpuset
        # Every process starts without the isolated cores. One that lacks more was confined.
        if usable >= permitted - isolated:
            usable |= permitted & isolated
    families = {
        tuple(sorted(_read_cpus(folder / f"cpu{cpu}/topology/thread_siblings_list") | {cpu}))
        for cpu in usable
    }
    return [
        Core(cpus, siblings, isolated.issuperset(cpus))
        for siblings in sorted(families)
        if (cpus := tuple(cpu for cpu in siblings if cpu in usable))
    ]


def _read_cpus(path: Path) -> set[int]:
    return parse_cpu_list(path.read_text()) if path.exists() else set()


def _own_cpuset() -> set[int]:
    """A thread that asks for every processor gets those of its cpuset."""

    def ask() -> set[int]:
        os.sched_setaffinity(0, range(os.sysconf("SC_NPROCESSORS_CONF")))
        return os.sched_getaffinity(0)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(ask).result()

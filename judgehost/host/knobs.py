"""The kernel's settings that bear on judging, and the values that a judgehost wants.

`root` is / on a real host, and a made-up tree in tests.
"""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

CPUS = "sys/devices/system/cpu"
_HUGE_PAGES = "sys/kernel/mm/transparent_hugepage"


class Knob(NamedTuple):
    topic: str
    pattern: str  # of files
    wanted: str
    also_fine: str = ""  # a regular expression for other values that need no change


# In the order of applying: a CPU that SMT's switch has taken offline accepts no governor.
KNOBS = (
    Knob("aslr", "proc/sys/kernel/randomize_va_space", "0"),
    Knob("core_dumps", "proc/sys/kernel/core_pattern", "core", r"([^|@].*)?"),
    Knob("huge_pages", f"{_HUGE_PAGES}/enabled", "never"),
    Knob("huge_pages", f"{_HUGE_PAGES}/hugepages-*/enabled", "never", "inherit"),
    Knob("governor", f"{CPUS}/cpufreq/policy*/scaling_governor", "performance"),
    Knob("boost", f"{CPUS}/intel_pstate/no_turbo", "1"),
    Knob("boost", f"{CPUS}/cpufreq/boost", "0"),
    Knob("smt", f"{CPUS}/smt/control", "off", "forceoff|notsupported|notimplemented"),
)


class Write(Struct, frozen=True, tag="write"):
    topic: str
    file: str  # relative to the root
    before: str
    after: str


class SwapOff(Struct, frozen=True, tag="swap_off"):
    device: str
    priority: int
    topic: str = "swap"


Change = Write | SwapOff


def read_value(file: Path) -> str | None:
    """None where the kernel does not offer it, as for the governor of an offline CPU."""
    try:
        text = file.read_text(errors="surrogateescape").removesuffix("\n")
    except OSError:
        return None
    choice = re.fullmatch(r"(?:[\w+]+ )*\[([\w+]+)\](?: [\w+]+)*", text)
    return choice[1] if choice and file.name == "enabled" else text


def values_of(knob: Knob, root: Path) -> dict[str, str]:
    values = {str(it.relative_to(root)): read_value(it) for it in sorted(root.glob(knob.pattern))}
    return {file: value for file, value in values.items() if value is not None}


def swap_areas(root: Path) -> list[SwapOff]:
    """Lowest priority first: the kernel numbers them by the order in which undoing adds them."""
    rows = [line.split() for line in (read_value(root / "proc/swaps") or "").splitlines()[1:]]
    areas = [
        SwapOff(re.sub(r"\\([0-7]{3})", lambda it: chr(int(it[1], 8)), row[0]), int(row[-1]))
        for row in rows
    ]
    return sorted(areas, key=lambda area: area.priority)


def needed_changes(root: Path) -> list[Change]:
    writes = [
        Write(knob.topic, file, value, knob.wanted)
        for knob in KNOBS
        for file, value in values_of(knob, root).items()
        if value != knob.wanted and not (knob.also_fine and re.fullmatch(knob.also_fine, value))
    ]
    return [*writes, *swap_areas(root)]

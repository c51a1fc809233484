"""What `judgehost check` finds in the kernel's files, each fault with its remedy."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from judgehost.host.knobs import CPUS, KNOBS, Change, SwapOff, needed_changes, read_value, values_of
from judgehost.host.topology import Core, parse_cpu_list

# Why each topic of `knobs` matters.
_HARMS = {
    "aslr": "Random addresses change times, and let a faulty program pass by luck",
    "governor": "The clock speed follows the load",
    "boost": "The clock speed follows the temperature",
    "smt": "Two processors share each core",
    "huge_pages": "Time and memory depend on whether a huge page is free",
    "swap": "The judgehost and the toolchains can be swapped out",
    "core_dumps": "Each crash hands the submission's memory to a program of the host",
}


class Finding(Struct, frozen=True):
    topic: str
    status: Literal["ok", "unknown", "warning", "failure"]
    detail: str
    remedy: str = ""


def inspect_kernel(root: Path, cores: Sequence[Core]) -> list[Finding]:
    changes = needed_changes(root)
    findings = [
        _setting(topic, root, [it for it in changes if it.topic == topic]) for topic in _HARMS
    ]
    return [*findings, _mixed_cores(root, cores), _isolated_cores(cores)]


def boot_parameters(cores: Sequence[Core]) -> str:
    """Those that keep the kernel's own work on the first core. Empty if there is no other."""
    housekeeping, *others = cores
    slots = _cpu_list(cpu for core in others for cpu in core.siblings)
    return slots and f"isolcpus={slots} irqaffinity={_cpu_list(housekeeping.siblings)}"


def _setting(topic: str, root: Path, changes: list[Change]) -> Finding:
    if changes:
        found = sorted({it.device if isinstance(it, SwapOff) else it.before for it in changes})
        commands = [
            f"swapoff {it.device}" if isinstance(it, SwapOff) else f"echo {it.after} > /{it.file}"
            for it in changes
        ]
        more = f", and {len(commands) - 1} more" if commands[1:] else ""
        detail = f"{_HARMS[topic]} (now: {', '.join(found)})."
        return Finding(topic, "warning", detail, f"`judgehost tune`, or `{commands[0]}`{more}.")
    if topic == "swap":
        return Finding(topic, "ok", "None.")
    if topic == "smt" and read_value(root / CPUS / "smt/active") == "1":
        return Finding(topic, "warning", f"{_HARMS[topic]}.", "Boot with `nosmt`.")
    values = {it for knob in KNOBS if knob.topic == topic for it in values_of(knob, root).values()}
    if not values:
        return Finding(topic, "unknown", "Not shown by this kernel, as in a virtual machine.")
    return Finding(topic, "ok", "Off." if topic in ("aslr", "boost") else ", ".join(sorted(values)))


def _mixed_cores(root: Path, cores: Sequence[Core]) -> Finding:
    # Intel names its efficiency cores. Arm rates every core.
    efficient = parse_cpu_list(read_value(root / "sys/devices/cpu_atom/cpus") or "")
    kinds: dict[tuple[bool, int], list[int]] = {}
    for cpu in (cpu for core in cores for cpu in core.cpus):
        capacity = int(read_value(root / CPUS / f"cpu{cpu}/cpu_capacity") or 0)
        # Cores of one design are rated a little apart where some boost higher.
        kinds.setdefault((cpu not in efficient, round(capacity / 256)), []).append(cpu)
    if len(kinds) == 1:
        return Finding("mixed_cores", "ok", "The cores are of one kind.")
    lists = [_cpu_list(kinds[kind]) for kind in sorted(kinds, reverse=True)]
    return Finding(
        "mixed_cores",
        "warning",
        f"A time depends on the kind of core that it was taken on: {' or '.join(lists)}.",
        f"Keep the judgehost on one kind: `taskset -c {lists[0]} judgehost run`.",
    )


def _isolated_cores(cores: Sequence[Core]) -> Finding:
    if isolated := _cpu_list(cpu for core in cores if core.isolated for cpu in core.cpus):
        return Finding("isolated_cores", "ok", isolated)
    parameters = boot_parameters(cores)
    return Finding(
        "isolated_cores",
        "warning",
        "None, so other processes and interrupts share the slots' cores.",
        f"Boot with `{parameters}`." if parameters else "Give the judgehost a second core.",
    )


def _cpu_list(cpus: Iterable[int]) -> str:
    ordered = sorted(cpus)
    firsts = [cpu for cpu in ordered if cpu - 1 not in ordered]
    lasts = [cpu for cpu in ordered if cpu + 1 not in ordered]
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))

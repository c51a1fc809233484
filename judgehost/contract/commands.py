"""A language's command lines, as the judge runs them and as teams are told."""

import re
from collections.abc import Sequence

from judgehost.contract.languages import Language

_JVM_OVERHEAD_MIB = 64
_LARGEST_JVM_STACK_MIB = 1024


def filled_in(
    words: Sequence[str],
    memory_mib: int,
    sources: Sequence[str] = (),
    flags: Sequence[str] = (),
    entry_point: str = "",
) -> list[str]:
    # A heap as large as the limit would let garbage grow until the kernel kills the program.
    heap_mib = max(memory_mib - _JVM_OVERHEAD_MIB - memory_mib // 128, memory_mib // 2)
    stack_mib = min(memory_mib, _LARGEST_JVM_STACK_MIB)
    values = {
        "entry_point": entry_point,
        "heap_mib": heap_mib,
        "stack_mib": stack_mib,
        "stack_kib": stack_mib << 10,
        "stack_bytes": stack_mib << 20,
    }
    command = []
    for word in words:
        if word == "{sources}":
            command += [f"./{name}" for name in sources]
        elif word == "{flags}":
            command += [flag.format_map(values) for flag in flags]
        else:
            command.append(word.format_map(values))
    return command


def flags_at(language: Language, version: str) -> tuple[str, ...] | None:
    """In `g++ (Debian 12.2.0-14) 12.2.0`, the first number with a dot counts. None: it has none."""
    found = re.search(r"\d+(\.\d+)+", version)
    if not found:
        return None
    reached = [it for it in language.flags_since if _numbers(it) <= _numbers(found[0])]
    added = language.flags_since[max(reached, key=_numbers)] if reached else ()
    return (*language.flags, *added)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]

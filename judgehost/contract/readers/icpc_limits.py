"""An ICPC package's limits, with the time limit files that DOMjudge adds."""

from collections.abc import Callable
from typing import Any

from judgehost.contract import values
from judgehost.contract.checks import Timing
from judgehost.contract.faults import Fields
from judgehost.contract.problem import Limits
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.timing import PROVISIONAL_TIME_S

_DOMJUDGE_TIME_S = 10.0
_factor = values.number(1, 1000, "")
_LIMITS: dict[str, tuple[str, Callable[[Any], float]]] = {
    "memory": ("memory_mib", values.mebibytes),
    "output": ("output_mib", values.mebibytes),
    "code": ("code_kib", values.whole_number(1, 1024, " of KiB")),
    "compilation_time": ("compilation_time_s", values.seconds),
    "compilation_memory": ("compilation_memory_mib", values.mebibytes),
    "validation_time": ("validation_time_s", values.seconds),
    "validation_memory": ("validation_memory_mib", values.mebibytes),
    "validation_output": ("validation_output_mib", values.mebibytes),
}


def read_limits(given: Fields, time_s: float | None) -> Limits:
    others: dict[str, Any] = {
        field: value for key, (field, parse) in _LIMITS.items() if (value := given.get(key, parse))
    }
    speed = given.get("instructions_per_second", values.number(1e6, 1e12, ""))
    if speed and time_s:
        others["instructions"] = round(time_s * speed)
    elif speed:
        given.fault("instructions_per_second", "needs a stated time limit")
    return Limits(time_s=round(time_s or PROVISIONAL_TIME_S, 3), **others)


def read_time_limit(source: Source, given: Fields, override_s: float | None) -> float | None:
    dot_file = Fields({"seconds": source.files.text(".timelimit")}, source.faults, ".timelimit")
    stated = {
        "problem.yaml": given.get("time_limit", values.seconds),
        "problem.yaml's timeout": given.get("timeout", values.seconds),
        "domjudge-problem.ini": source.ini.get("timelimit", values.seconds),
        ".timelimit": dot_file.get("seconds", values.seconds),
    }
    times = {file: seconds for file, seconds in stated.items() if seconds}
    if override_s:
        return override_s
    if len(set(times.values())) > 1:
        listed = ", ".join(f"{seconds:g} s in {file}" for file, seconds in times.items())
        source.faults.add("problem.yaml", f"the time limits disagree: {listed}")
    if not times and source.has_ini:
        source.ini.note("timelimit", f"is missing, so it is DOMjudge's {_DOMJUDGE_TIME_S:g} s")
        return _DOMJUDGE_TIME_S
    return next(iter(times.values()), None)


def read_timing(source: Source, given: Fields) -> Timing:
    default = Timing(accepted_factor=5, too_slow_factor=2) if source.is_legacy else Timing()
    factors = given.nested("time_multipliers")
    accepted = factors.get("ac_to_time_limit", _factor), given.get("time_multiplier", _factor)
    too_slow = factors.get("time_limit_to_tle", _factor), given.get("time_safety_margin", _factor)
    factors.refuse_unread()
    return Timing(
        accepted_factor=accepted[0] or accepted[1] or default.accepted_factor,
        too_slow_factor=too_slow[0] or too_slow[1] or default.too_slow_factor,
        resolution_s=given.get("time_resolution", values.seconds) or default.resolution_s,
    )

"""What `judgehost check` finds by running programs: the sandbox, and how steady times are."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from judgehost.config import Settings
from judgehost.folders import open_folders
from judgehost.host.calibration import time_program
from judgehost.host.inspection import Finding
from judgehost.judge import Judge
from judgehost.sandbox.choice import REMEDIES, candidates, open_back_end
from judgehost.sandbox.interface import Sandbox, SandboxError
from judgehost.sandbox.isolate import find_isolate
from judgehost.slots import open_slots

_STEADY = 0.05  # half of the band in which a run is repeated


def try_sandboxes(settings: Settings, runs: int) -> Iterator[Finding]:
    opened: dict[str, Sandbox] = {}
    failures: dict[str, str] = {}
    wanted = candidates(settings)
    # Whoever installed isolate believes that it is in use.
    for name in dict.fromkeys(["isolate", *wanted]):
        if not opened.keys() & wanted:
            try:
                opened[name] = open_back_end(name, settings)
            except (SandboxError, OSError) as error:
                failures[name] = f"{name}: {error}."
    if "isolate" in opened and "isolate" not in wanted:
        opened.pop("isolate").close()
    if not opened:
        detail = " ".join(failures[name] for name in wanted)
        yield Finding("sandbox", "failure", detail, " Or: ".join(REMEDIES[it] for it in wanted))
    for sandbox in opened.values():
        with closing(sandbox):
            yield Finding("sandbox", "ok", sandbox.name)
            yield _variation(sandbox, settings, runs)
    if "isolate" in failures and find_isolate():
        detail = f"Installed, but unusable. {failures['isolate']}"
        yield Finding("isolate", "failure", detail, REMEDIES["isolate"])


def _variation(sandbox: Sandbox, settings: Settings, runs: int) -> Finding:
    with open_slots(1) as slots, open_folders(Path(settings.dir)) as folders:
        judge = Judge(sandbox, folders, slots)
        loan = slots.borrow(0)
        assert loan
        try:
            with judge.on_loan(loan) as context:
                return rate_times([time_program(judge, context) for _ in range(runs)])
        except SandboxError as error:
            return Finding("variation", "failure", f"{error}.", "Install gcc and libc6-dev.")


def rate_times(times: Sequence[float]) -> Finding:
    median = statistics.median(times)
    spread = (max(times) - min(times)) / median
    detail = (
        f"{len(times)} runs of one program: median {1000 * median:.1f} ms, "
        f"standard deviation {statistics.stdev(times) / median:.1%}, range {spread:.1%}."
    )
    if spread <= _STEADY:
        return Finding("variation", "ok", detail)
    remedy = "Stop other work on this machine, mend the other warnings, and prefer bare metal."
    return Finding("variation", "warning", detail, remedy)

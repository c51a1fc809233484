"""Whether a verdict near the time limit depends on luck."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median

from contrib.bench.session import Session
from judgehost.config import Settings
from judgehost.contract.messages import TestResult
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.sandbox.choice import open_sandbox
from judgehost.slots import open_slots
from tests.judgehost.problems import judged, problem, solution

_LIMIT_S = 0.2  # short, so that a millisecond of noise weighs more than in a contest
# A fixed amount of work: a program that watched its own clock would prove nothing.
_COMPUTES = b"""#include <stdio.h>
int main(void) {
    unsigned long steps, state = 1;
    if (scanf("%lu", &steps) != 1) return 1;
    while (steps--) state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    puts(state ? "done" : "zero");
}
"""
_THRASHES_MEMORY = b"""#include <stdio.h>
volatile unsigned cells[1 << 25];
int main(void) {
    for (unsigned i = 0, at = 1; i < 30000000; i++) cells[(at = at * 69069 + 1) >> 7] += i;
    puts("done");
}
"""


def near_the_limit(session: Session) -> None:
    """Solutions at 0.9 and 1.1 times the limit, while the other slot thrashes memory."""
    for name in session.sandboxes:
        with (
            open_slots(2) as slots,
            open_folders(session.folder) as folders,
            closing(open_sandbox(Settings(sandbox=name))) as sandbox,  # type: ignore[arg-type]
            ThreadPoolExecutor(1) as neighbour,
        ):
            judge, done = Judge(sandbox, folders, slots), threading.Event()
            busy = neighbour.submit(_keep_busy, judge, done)
            try:
                _measure(session, name, judge)
            finally:
                done.set()
            busy.result()


def _measure(session: Session, name: str, judge: Judge) -> None:
    steps_per_s = 1e8
    for _ in range(2):
        steps = round(steps_per_s * _LIMIT_S)
        steps_per_s = steps / median(_run(judge, _COMPUTES, steps, 60).cpu_s for _ in range(5))
    for factor, expected in ((0.9, "AC"), (1.1, "TLE")):
        steps = round(steps_per_s * _LIMIT_S * factor)
        results = [_run(judge, _COMPUTES, steps, _LIMIT_S) for _ in range(session.repeats(100))]
        alike = sum(result.verdict == expected for result in results)
        shares = [result.cpu_s / _LIMIT_S for result in results]
        figure = (
            f"{alike} of {len(results)} {expected}, at {min(shares):.3f} to {max(shares):.3f}; "
            f"{sum(bool(result.runs) for result in results)} repeated"
        )
        session.report(f"{name}, {factor} times the limit", figure, "all", alike == len(results))


def _keep_busy(judge: Judge, done: threading.Event) -> None:
    while not done.is_set():
        assert _run(judge, _THRASHES_MEMORY, 0, 60).verdict == "AC"


def _run(judge: Judge, source: bytes, steps: int, time_s: float) -> TestResult:
    against = problem([(b"%d" % steps, b"done")], time_s=time_s)
    result: TestResult = judged(judge, solution("c", {"a.c": source}), against)[1].tests[0]
    return result

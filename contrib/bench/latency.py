"""How long a team waits."""

import ctypes
import os
import select
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from contrib.bench import workloads
from contrib.bench.contenders import Contender, Juryroom, each_contender, seconds_for
from contrib.bench.session import Session
from contrib.bench.workloads import Source, Workload

WARM_UPS = 4  # by then a judgehost has prepared its compiler
_IN_OPEN = 0x20


def one_more_test(session: Session) -> None:
    """W1, the cost of one more test on one slot."""
    one, hundred = (workloads.sums(session.folder, count) for count in (1, 100))
    costs = {}
    for name, contender in each_contender(session.folder, [one, hundred], session.sandboxes, 1):
        times = [
            [seconds_for(contender, workload, workloads.SUM_C) for workload in (one, hundred)]
            for _ in range(1 + session.repeats(9))
        ]
        costs[name] = median(long - short for short, long in times[1:]) / 99
        _compare(session, name, costs, f"{costs[name] * 1e3:.2f} ms", target=2)


def submit_to_verdict(session: Session) -> None:
    """W2, a C++ source never seen before on 20 small tests, on one slot."""
    rising = workloads.rising(session.folder)
    costs = {}
    for name, contender in each_contender(session.folder, [rising], session.sandboxes, 1):
        costs[name] = _typical_seconds(session, contender, rising, workloads.RISING_CPP)
        _compare(session, name, costs, f"{costs[name]:.3f} s", target=2.5)
        if isinstance(contender, Juryroom):
            wait = median(_until_compiler(contender, rising) for _ in range(session.repeats(7)))
            figure = f"{wait * 1e3:.1f} ms, {wait / costs[name]:.1%} of that"
            session.report("  until the compiler starts", figure, "5%", wait < 0.05 * costs[name])


def other_languages(session: Session) -> None:
    """W2 for sources that do not start with bits/stdc++.h."""
    rising = workloads.rising(session.folder)
    sources = {
        "C++, <algorithm> first": workloads.RISING_CPP_OWN_HEADERS,
        "C++, <iostream> first": workloads.RISING_CPP_IOSTREAM_FIRST,
        "C++, a pragma first": workloads.RISING_CPP_PRAGMA_FIRST,
        "Java": workloads.RISING_JAVA,
        "PyPy": workloads.RISING_PYTHON,
    }
    costs: dict[str, dict[str, float]] = {label: {} for label in sources}
    for name, contender in each_contender(session.folder, [rising], session.sandboxes, 1):
        for label, source in sources.items():
            costs[label][name] = cost = _typical_seconds(session, contender, rising, source)
            _compare(session, name, costs[label], f"{cost:.3f} s", label=f"{name}: {label}")


def burst(session: Session) -> None:
    """W3, 40 different W2 submissions at once on two slots."""
    rising, count = workloads.rising(session.folder), session.repeats(40)
    costs = {}
    for name, contender in each_contender(session.folder, [rising], session.sandboxes, 2):
        seconds_for(contender, rising, workloads.RISING_CPP, _warm_ups(contender) + 1)
        costs[name] = seconds_for(contender, rising, workloads.RISING_CPP, count) / count
        _compare(session, name, costs, f"{1 / costs[name]:.2f} verdicts/s", target=2.5)


def _warm_ups(contender: Contender) -> int:
    return WARM_UPS if isinstance(contender, Juryroom) else 1


def _typical_seconds(
    session: Session, contender: Contender, workload: Workload, source: Source
) -> float:
    seconds_for(contender, workload, source, _warm_ups(contender))
    return median(seconds_for(contender, workload, source) for _ in range(session.repeats(7)))


def _compare(
    session: Session,
    name: str,
    costs: dict[str, float],
    figure: str,
    target: float = 0,
    label: str = "",
) -> None:
    if name not in session.sandboxes:
        session.report(label or name, figure)
        return
    ratio = costs["DMOJ"] / costs[name]
    figure = f"{figure}, {ratio:.2f} times as fast as DMOJ"
    session.report(label or name, figure, f"{target:g}" if target else "", ratio >= target)


def _until_compiler(contender: Contender, workload: Workload) -> float:
    """A box has the host's g++, so inotify sees it being executed."""
    libc = ctypes.CDLL(None)
    with os.fdopen(libc.inotify_init1(os.O_CLOEXEC), "rb", 0) as events:
        libc.inotify_add_watch(events.fileno(), b"/usr/bin/g++", _IN_OPEN)

        def opened_at() -> float:
            if not select.select([events], [], [], 60)[0]:
                raise TimeoutError("g++ was not started")
            return time.perf_counter()

        with ThreadPoolExecutor(1) as watcher:
            opened = watcher.submit(opened_at)
            time.sleep(0.2)  # until the system is idle
            started = time.perf_counter()
            contender.judge(workload, [workloads.RISING_CPP.never_seen()])
            return opened.result() - started

"""The default validator alone, beside DMOJ's checker and Kattis's validator."""

import random
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from contrib.bench.peers import dmoj_driver, kattis_validator
from contrib.bench.session import Session
from judgehost.checkers.default import find_difference
from judgehost.contract.validator_flags import parse_validator_flags

_OUTPUT_BYTES = 50_000_000
_TOLERANCE = ("float_tolerance", "1e-6")
_KATTIS_ACCEPTS = 42


def checker_alone(session: Session) -> None:
    """W4, checking 50 MB of output. Each reads the two files from the page cache."""
    generator = random.Random(4)
    integers = "".join(f"{generator.randrange(10**9)}\n" for _ in range(100_000))
    floats = [generator.uniform(0, 1000) for _ in range(100_000)]
    seven_places, nine_places = ("".join(f"{it:.{n}f}\n" for it in floats) for n in (7, 9))
    kattis = partial(_kattis, kattis_validator())
    cases = {
        "identical bytes": (integers, integers, (), "DMOJ", _dmoj),
        "other whitespace": (integers, integers.replace("\n", " \r\n"), (), "Kattis", kattis),
        "floats that differ": (seven_places, nine_places, _TOLERANCE, "Kattis", kattis),
    }
    answer, output = session.folder / "answer", session.folder / "output"
    for label, (expected, found, flags, peer_name, peer) in cases.items():
        copies = _OUTPUT_BYTES // len(found)
        answer.write_bytes(expected.encode() * copies)
        megabytes = output.write_bytes(found.encode() * copies) / 1e6
        ours, theirs = (
            megabytes / median(it(answer, output, flags) for _ in range(session.repeats(3)))
            for it in (_ours, peer)
        )
        figure = f"{ours:.0f} MB/s, {ours / theirs:.1f} times {peer_name}'s {theirs:.0f}"
        session.report(label, figure, "3", ours >= 3 * theirs)


def _timed(accepts: Callable[[], bool]) -> float:
    started = time.perf_counter()
    if not accepts():
        raise AssertionError("a right output was rejected")
    return time.perf_counter() - started


def _ours(answer: Path, output: Path, flags: tuple[str, ...]) -> float:
    with answer.open("rb") as expected, output.open("rb") as found:
        return _timed(lambda: not find_difference(expected, found, parse_validator_flags(flags)))


def _dmoj(answer: Path, output: Path, _: tuple[str, ...]) -> float:
    return float(subprocess.check_output(dmoj_driver("check", "standard", answer, output)))


def _kattis(validator: Path, answer: Path, output: Path, flags: tuple[str, ...]) -> float:
    command = [*map(str, (validator, answer, answer, answer.parent)), *flags]
    with output.open("rb") as found:
        return _timed(lambda: subprocess.call(command, stdin=found) == _KATTIS_ACCEPTS)

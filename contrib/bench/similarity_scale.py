"""What `domserver similarity` costs as a problem's submissions grow in number."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

from contrib.bench.session import Session
from contrib.bench.similarity import conplag_problems, copydetect_command, found, read_scores
from tests.packages import write_files

SIZES = (1_000, 10_000)
PLANTED = 20
PEER_SECONDS = 600
_SWAPS = (
    (re.compile(rb"(?<![\w.])\d+(?![\w.])"), [b"%d" % it for it in range(40)]),
    (re.compile(rb"(?<=[\w\]) ])[-+*%](?=[\w (])"), [b"+", b"-", b"*", b"%", b"^", b"&"]),
)


def _varied(source: bytes, chance: random.Random) -> bytes:
    """With half of its numbers and operators changed."""

    def swapped(match: re.Match[bytes]) -> bytes:
        choices = next(it for pattern, it in _SWAPS if pattern is match.re)
        return chance.choice(choices) if chance.random() < 0.5 else match[0]

    for pattern, _ in _SWAPS:
        source = pattern.sub(swapped, source)
    return source


def _cost(command: list[str], output: Path) -> tuple[float, int]:
    """Processor seconds, and the peak of memory in MiB."""
    with output.open("wb") as stream, subprocess.Popen(command, stdout=stream) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def many_submissions(session: Session) -> None:
    """Variations of the solutions to ConPlag's largest problem. `--scale` cuts the peer's time."""
    if not (trainings := found(session, "train_pairs.csv")):
        return
    _, problems = conplag_problems(trainings[0].with_name("labels.csv"))
    sources = list(max(problems.values(), key=len).values())
    output = session.folder / "output.csv"

    def folder(size: int) -> Path:
        chance = random.Random(0)
        made = [_varied(sources[it % len(sources)], chance) for it in range(size - PLANTED)]
        files = {f"{number}.java": it for number, it in enumerate(made)}
        files |= {f"copy{number}.java": made[number] for number in range(PLANTED)}
        return write_files(session.folder / str(size), files)

    def ours(path: Path) -> tuple[float, int]:
        return _cost([sys.executable, "-m", "domserver", "similarity", str(path), "--csv"], output)

    each = []
    for size in SIZES:
        seconds, memory = ours(folder(size))
        each.append(seconds / size)
        best = read_scores(output.read_text().splitlines()[1 : 2 * PLANTED], 2)
        planted = sum(frozenset((f"{it}.java", f"copy{it}.java")) in best for it in range(PLANTED))
        figure = f"{seconds:.1f} s, {memory} MiB, {planted} of {PLANTED} planted copies on top"
        session.report(f"{size:,} files", figure, "2 GiB", memory < 2048)
    growth = each[1] / each[0]
    session.report("growth", f"{growth:.2f} of linear", "1.5", growth <= 1.5)

    # The peer's time is quadratic, so a short run tells the size that fills its ten minutes.
    trial, _ = _cost(copydetect_command(folder(500), 25), output)
    size = round(500 * (PEER_SECONDS * session.scale / trial) ** 0.5)
    theirs, memory = _cost(copydetect_command(folder(size), 25), output)
    seconds, _ = ours(folder(size))
    figure = (
        f"{theirs:.0f} s and {memory} MiB against {seconds:.1f} s, {theirs / seconds:.0f} times"
    )
    session.report(f"copydetect, {size:,} files", figure, "10", theirs >= 10 * seconds)


MORE_BENCHMARKS = {"similarity-scale": many_submissions}

"""What `domserver similarity` costs as a problem's submissions grow in number."""

import os
import random
import re
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import httpx
import msgspec
import numpy as np

from contrib.bench.session import Session
from contrib.bench.similarity import conplag_problems, copydetect_command, found, read_scores
from domserver import clock
from domserver.formats.sources import zip_sources
from domserver.formats.times import format_instant
from judgehost.contract.messages import SourceFile
from tests.packages import RIGHT_C, password_of, write_contest, write_files
from tests.system.processes import Installation

SIZES = (2_000, 10_000)
PLANTED = 20
PEER_SECONDS = 600
_PAUSE_S, _QUIET_TURNS = 0.2, 75
_SUBMITTERS = 8  # so that none meets the limit on its rate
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


def _solutions(session: Session, size: int) -> dict[str, bytes]:
    """Variations of the solutions to ConPlag's largest problem, and some copies of those."""
    if not (trainings := found(session, "train_pairs.csv")):
        return {}
    _, problems = conplag_problems(trainings[0].with_name("labels.csv"))
    sources = list(max(problems.values(), key=len).values())
    chance = random.Random(0)
    made = [_varied(sources[it % len(sources)], chance) for it in range(size - PLANTED)]
    files = {f"{number}.java": it for number, it in enumerate(made)}
    return files | {f"copy{number}.java": made[number] for number in range(PLANTED)}


def many_submissions(session: Session) -> None:
    """A folder of 2,000 and 10,000 files, and copydetect. `--scale` cuts the peer's time."""
    if not found(session, "train_pairs.csv"):
        return
    output = session.folder / "output.csv"

    def folder(size: int) -> Path:
        return write_files(session.folder / str(size), _solutions(session, size))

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


def _running_contest(folder: Path, solutions: dict[str, bytes]) -> Path:
    """A team for each, with that as its accepted submission."""
    at = format_instant(clock.now() - clock.MINUTE)
    numbers = range(1, len(solutions) + 1)
    made = {"problem_id": "a", "language_id": "java", "time": at}
    judged = {"judgement_type_id": "AC", "start_time": at}
    lists = {
        "teams.json": [{"id": it, "name": f"Team {it}"} for it in numbers],
        "submissions.json": [{"id": it, "team_id": it, **made} for it in numbers],
        "judgements.json": [{"id": it, "submission_id": it, **judged} for it in numbers],
    }
    files = {name: msgspec.json.encode(it) for name, it in lists.items()}
    for number, source in enumerate(solutions.values(), 1):
        files[f"submissions/{number}/files.zip"] = zip_sources([SourceFile("Main.java", source)])
    return write_contest(folder, files, teams=_SUBMITTERS)


def during_a_contest(session: Session) -> None:
    """Submitting and the scoreboard, before and while a real server checks 10,000 submissions."""
    if not (solutions := _solutions(session, session.repeats(SIZES[1]))):
        return
    with (
        Installation(session.folder) as site,
        httpx.Client(base_url=site.url, trust_env=False, timeout=60) as jury,
    ):
        site.run("import", _running_contest(session.folder / "c", solutions))
        site.serve()
        submitters = cycle(range(1, _SUBMITTERS + 1))

        def post(address: str, **form: str) -> httpx.Response:
            token = re.findall(r'name="csrf_token" value="(.*?)"', jury.get("/login").text)[0]
            return jury.post(address, data={"csrf_token": token, **form})

        def turn() -> float:
            time.sleep(_PAUSE_S)
            team, began = f"team{next(submitters)}", time.perf_counter()
            site.submit("b", "a.c", f"{RIGHT_C}// {began}", auth=(team, password_of(team)))
            site.http.get("/contests/c/scoreboard").raise_for_status()
            return time.perf_counter() - began

        post("/login", username="jury", password=password_of("jury"))
        for _ in range(_SUBMITTERS):
            turn()
        before = [turn() for _ in range(_QUIET_TURNS)]
        began, during = time.perf_counter(), []
        task = post("/contests/c/jury/similarity/check").headers["Location"]
        while (answer := jury.get(task)).is_success:
            during += [turn() for _ in range(5)]
        seconds = time.perf_counter() - began
        said = re.findall(r"Compared .*? open", jury.get(answer.headers["Location"]).text)[0]
        after = [turn() for _ in range(_QUIET_TURNS)]
    session.report("the check", f"{seconds:.0f} s. {said}")
    for name, share in (("median", 0.5), ("95th percentile", 0.95)):
        quiet, busy = (1000 * np.quantile(it, share) for it in (before + after, during))
        figure = f"{quiet:.1f} ms without, {busy:.1f} ms with, {busy / quiet:.2f} times"
        session.report(f"a submission and a page, {name}", figure, "1.5", busy <= 1.5 * quiet)

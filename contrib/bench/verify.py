"""Verifying a whole contest, beside problemtools."""

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from contrib.bench.peers import verifyproblem
from contrib.bench.session import Session
from judgehost.contract.faults import Faults
from judgehost.contract.packages import read_problem
from judgehost.host.topology import physical_cores

_DEMO = Path(__file__).parents[2] / "domserver/demo/contest/problems"
# Its own command wants Java 21.
_ANY_JAVA = "java: {compile: 'javac -encoding UTF-8 -sourcepath {path} -d {path} {files}'}"
_JUDGED = re.compile(r"\) (?:OK|got)\b")


def whole_contest(session: Session) -> None:
    """Test data and jury solutions of a contest, on every core. Both start with nothing cached."""
    by_limit = _packages(session.package_folders or (_DEMO,))
    cores = len(physical_cores())
    theirs_s, solutions = _problemtools(session.folder, by_limit, cores)
    session.report(f"verifyproblem -j {cores}", f"{theirs_s:.1f} s, {solutions} solutions")
    packages = [folder for folders in by_limit.values() for folder in folders]
    for sandbox in session.sandboxes:
        variables = {"JUDGEHOST_DIR": str(session.folder / sandbox), "JUDGEHOST_SANDBOX": sandbox}
        command = [sys.executable, "-m", "judgehost", "verify", "--json", *packages]
        ours_s, lines = _timed(command, variables)
        rows = [row for line in lines.splitlines() for row in json.loads(line).get("solutions", ())]
        ran = sum("skipped" not in row for row in rows)
        figure = f"{ours_s:.1f} s, {ran} solutions, {theirs_s / ours_s:.2f} times as fast"
        session.report(f"{sandbox}: {len(packages)} packages", figure, "2", theirs_s >= 2 * ours_s)


def _packages(tops: tuple[Path, ...]) -> dict[float | None, list[str]]:
    """Those that load, by their stated time limit."""
    by_limit = defaultdict(list)
    for folder in sorted(it.parent for top in tops for it in top.rglob("problem.yaml")):
        faults = Faults()
        problem = read_problem(folder, faults).problem
        if not faults.faults:
            stated_s = None if problem.time_limit_is_missing else problem.limits.time_s
            by_limit[stated_s].append(str(folder))
    return by_limit


def _problemtools(
    folder: Path, by_limit: dict[float | None, list[str]], cores: int
) -> tuple[float, int]:
    """It does not read `.timelimit`, so it is told the limits."""
    (folder / "problemtools").mkdir()
    (folder / "problemtools/languages.yaml").write_text(_ANY_JAVA)
    command = [str(verifyproblem()), "--parts", "data", "submissions", f"--threads={cores}"]
    runs = [
        _timed(
            [*command, *([f"--fixed_timelim={limit_s}"] if limit_s else []), *packages],
            {"XDG_CONFIG_HOME": str(folder)},
        )
        for limit_s, packages in by_limit.items()
    ]
    return sum(seconds for seconds, _ in runs), sum(len(_JUDGED.findall(it)) for _, it in runs)


def _timed(command: list[str], variables: dict[str, str]) -> tuple[float, str]:
    """Status 1 is a package's fault, and no reason to stop."""
    started = time.perf_counter()
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return time.perf_counter() - started, done.stdout

"""What the scoreboard costs as a contest grows, through a real server on SQLite."""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import msgspec

from contrib.bench.session import Session
from domserver import clock
from domserver.formats.times import format_instant
from judgehost.contract import messages
from tests.domserver.site import judged
from tests.packages import RIGHT_C, password_of, write_contest, write_files
from tests.system.processes import Installation

TEAM_COUNTS = (500, 5_000, 50_000)
SUBMISSIONS_EACH = 8
PROBLEMS = "abcdefghijkl"
PAGE = "/contests/c/scoreboard"


def growing_contest(session: Session) -> None:
    """A verdict, a page, a team's rank and a rebuild, for 500 to 50,000 teams."""
    figures = {teams: _measure(session, teams) for teams in TEAM_COUNTS}
    small, middle, large = figures.values()
    for name in small:
        shown = " / ".join(f"{1000 * it[name]:,.1f}" for it in figures.values()) + " ms"
        if name in ("rebuild", "import"):
            growth = large[name] / middle[name] / 10
            session.report(name, f"{shown}, {growth:.2f} of linear", "1.5", growth <= 1.5)
        else:
            growth = large[name] / small[name]
            session.report(name, f"{shown}, {growth:.2f} times", "1.5", growth <= 1.5)


def write_history(folder: Path, teams: int, accounts: int = 3, **more_files: str) -> Path:
    chance = random.Random(teams)
    start = clock.now() - 3 * clock.HOUR
    submissions, judgements = [], []
    for number in range(1, teams * SUBMISSIONS_EACH + 1):
        at = format_instant(start + number * 2 * clock.HOUR // (teams * SUBMISSIONS_EACH))
        made = {"team_id": chance.randint(1, teams), "problem_id": chance.choice(PROBLEMS[1:])}
        verdict = {"judgement_type_id": chance.choice(["AC", "WA", "TLE"])}
        submissions.append({"id": number, "language_id": "c", "time": at, **made})
        judgements.append({"id": number, "submission_id": number, "start_time": at, **verdict})
    lists = {
        "problems.yaml": [{"id": name, "label": name.upper()} for name in PROBLEMS],
        "teams.json": [{"id": n, "name": f"Team {chance.random()}"} for n in range(1, teams + 1)],
        "submissions.json": submissions,
        "judgements.json": judgements,
    }
    write_contest(folder, more_files, teams=accounts, start_time=format_instant(start))
    return write_files(folder, {name: msgspec.json.encode(it) for name, it in lists.items()})


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _measure(session: Session, teams: int) -> dict[str, float]:
    folder = session.folder / str(teams)
    package = write_history(folder / "c", teams)
    with Installation(folder) as site:
        http = site.http
        figures = {"import": _seconds(lambda: site.run("import", package))}
        host = {
            "Authorization": f"Bearer {site.run('judgehosts', 'add', 'host').strip()}",
            messages.PROTOCOL_HEADER: str(messages.PROTOCOL_VERSION),
        }
        site.serve()

        def get(address: str) -> str:
            return http.get(address).raise_for_status().text

        def post(path: str, message: object) -> bytes:
            content = msgspec.json.encode(message)
            answer = http.post(messages.API_PATH + path, content=content, headers=host)
            return answer.raise_for_status().content

        def verdict() -> float:
            """From the host's report to a page that shows it."""
            site.submit_as_admin("a", "a.c", RIGHT_C)
            lease = msgspec.json.decode(post("/claim", messages.Claim({"c": "1"})))["lease"]
            get(PAGE)
            return _seconds(lambda: (post(f"/leases/{lease}/report", judged("WA")), get(PAGE)))

        def usual(measure: Callable[[], float]) -> float:
            return median(measure() for _ in range(session.repeats(60)))

        figures["rebuild"] = _seconds(lambda: get(PAGE))
        figures["the middle page"] = usual(
            lambda: _seconds(lambda: get(f"{PAGE}?page={teams // 200}"))
        )
        figures["a verdict, then a page"] = usual(verdict)
        token = re.findall(r'name="csrf_token" value="(.*?)"', get("/login"))[0]
        login = {"username": "team1", "password": password_of("team1"), "csrf_token": token}
        http.post("/login", data=login)
        assert 'class="own"' in get(PAGE)
        figures["a page with one team's rank"] = usual(lambda: _seconds(lambda: get(PAGE)))
    return figures

"""The queue at length, and under faults."""

import selectors
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx
import msgspec

from contrib.bench.session import Session
from domserver.actions.judgehosts import add_judgehost
from domserver.app import create_app
from domserver.config import Settings
from domserver.storage.models.queue import Lane
from judgehost.contract import messages
from tests.domserver.jobs import in_bulk
from tests.domserver.site import judged
from tests.packages import PROBLEM, write_contest
from tests.postgres import Postgres
from tests.system.faults import run_contest
from tests.system.processes import Installation

LENGTHS = (100, 100_000)
POLLS, IDLE_HOSTS = 1000, 125
PROBLEMS = "abcdefghijkl"
# The first is ahead of all the others, and no host offers it.
LANGUAGES = ("java", "c", "cpp")
_OFFERS = {"any job": LANGUAGES, "behind jobs that no host takes": LANGUAGES[1:]}


def long_queue(session: Session) -> None:
    """A claim and its report, with 100 and 100,000 jobs waiting and 1,000 slots polling."""
    with Postgres() as postgres:
        for database, new_url in (("SQLite", str), ("PostgreSQL", postgres.new_database)):
            with ExitStack() as held:
                hosts = [
                    held.enter_context(
                        _queue_of(session.folder / f"{database}{jobs}", new_url(), jobs)
                    )
                    for jobs in LENGTHS
                ]
                time.sleep(1.5 * messages.LONG_POLL_S)  # until all the polls are open
                for label, languages in reversed(_OFFERS.items()):
                    # In turns, so that whatever else the machine does weighs on both alike.
                    pairs = [
                        [it.cycle_s(languages) for it in hosts] for _ in range(session.repeats(200))
                    ]
                    short, long = map(median, zip(*pairs, strict=True))
                    figure = f"{1000 * short:.1f} / {1000 * long:.1f} ms, {long / short:.2f} times"
                    session.report(f"{database}: {label}", figure, "2", long <= 2 * short)


def many_faults(session: Session) -> None:
    """A contest on PostgreSQL, two workers and two judgehosts, through 1,000 faults."""
    outcome = run_contest(session.folder, seed=2, count=session.repeats(1000))
    for fault, count in outcome.faults.most_common():
        session.report(fault, f"{count} times")
    wrongs = outcome.wrongs()
    figure = f"{len(outcome.acknowledged):,} acknowledged, {len(wrongs)} wrong"
    session.report("submissions and standings", figure, "none wrong", not wrongs)
    print(*wrongs, sep="\n")


class _Host:
    def __init__(self, site: Installation, url: str) -> None:
        self._site = site
        self._app = create_app(Settings(data=str(site.folder / "data"), database_url=url))
        self._problems = cycle(PROBLEMS)
        self._headers = self.new_headers("busy")

    def new_headers(self, name: str) -> dict[str, str]:
        with self._app.app_context():
            token = add_judgehost(name)
        version = str(messages.PROTOCOL_VERSION)
        return {"Authorization": f"Bearer {token}", messages.PROTOCOL_HEADER: version}

    def queue(self, count: int, problem: str, language: str) -> None:
        with self._app.app_context():
            in_bulk(Lane.CONTEST, count, problem, language)

    def cycle_s(self, languages: tuple[str, ...]) -> float:
        """It includes what the report's event costs the server. The queue keeps its length."""
        began = time.perf_counter()
        task = self._post("/claim", messages.Claim(dict.fromkeys(languages, "1"))).json()
        self._post(f"/leases/{task['lease']}/report", judged("WA"))
        self._site.is_up()
        took_s = time.perf_counter() - began
        self.queue(1, next(self._problems), task["solution"]["language"])
        return took_s

    def _post(self, path: str, message: object) -> httpx.Response:
        content = msgspec.json.encode(message)
        answer = self._site.http.post(
            messages.API_PATH + path, content=content, headers=self._headers
        )
        return answer.raise_for_status()


def _keep_polling(port: int, hosts: list[dict[str, str]], stop: threading.Event) -> None:
    """Slots for a language that nothing waits in, since any other would be busy."""
    body = msgspec.json.encode(messages.Claim({"rust": "1"}))
    unopened = [headers for headers in hosts for _ in range(POLLS // len(hosts))]
    with selectors.DefaultSelector() as polls, ExitStack() as held:
        while not stop.wait(messages.LONG_POLL_S / POLLS):
            due = [key.data for key, _ in polls.select(0)]
            for connection, _ in due:
                connection.getresponse().read()
            if unopened:
                connection = held.enter_context(closing(HTTPConnection("127.0.0.1", port)))
                connection.connect()
                due.append((connection, unopened.pop()))
                polls.register(connection.sock, selectors.EVENT_READ, due[-1])
            for connection, headers in due:
                connection.request("POST", f"{messages.API_PATH}/claim", body, headers)


@contextmanager
def _queue_of(folder: Path, url: str, jobs: int) -> Iterator[_Host]:
    files = {f"problems/{it}/{name}": text for it in PROBLEMS for name, text in PROBLEM.items()}
    listed = "".join(f"- {{id: {it}, label: {it.upper()}}}\n" for it in PROBLEMS)
    package = write_contest(folder / "c", files | {"problems.yaml": listed})
    with Installation(folder, url) as site:
        site.run("import", package)
        host = _Host(site, url)
        kinds = [(problem, language) for language in LANGUAGES for problem in PROBLEMS]
        for place, kind in enumerate(kinds):
            host.queue(len(range(place, jobs, len(kinds))), *kind)
        idle = [host.new_headers(f"idle{number}") for number in range(IDLE_HOSTS)]
        site.serve()
        with ThreadPoolExecutor(1) as pool:
            stop = threading.Event()
            polling = pool.submit(_keep_polling, site.http.base_url.port or 0, idle, stop)
            try:
                yield host
            finally:
                stop.set()
        polling.result()

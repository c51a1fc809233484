"""A real contest on gunicorn, PostgreSQL and two judgehosts, in which things keep breaking.

The seed decides the faults and the submissions. What each fault meets is up to the scheduler.
"""

import itertools
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psycopg2

from tests.packages import RIGHT_C, WRONG_C, password_of, write_contest
from tests.postgres import Postgres
from tests.system.processes import PATIENCE_S, Installation, wait_for
from tests.system.unreliable import MISHAPS, unreliable_proxy

TEAMS = 30
_SLOW_C = "#include <unistd.h>\n" + RIGHT_C.replace("printf", "usleep(200000);printf")
SOURCES = (
    ("AC", RIGHT_C),
    ("AC", _SLOW_C),
    ("WA", WRONG_C),
    ("WA", _SLOW_C.replace("a+b", "3")),
    ("RTE", "int main(){return 1;}"),
    ("CE", "int main("),
)
# The faults of one round, which come in a random order.
ROUND = (
    *("kill a judgehost", "kill a worker") * 2,
    *("kill the server", "restart PostgreSQL"),
    *("corrupt the cache",) * 4,
    *itertools.product(("/submissions", "/claim", "/report"), MISHAPS * 2),
    *(("/heartbeat", mishap) for mishap in MISHAPS),
)
_MOST_UNJUDGED = 12


class Outcome(NamedTuple):
    faults: Counter
    acknowledged: dict  # the right verdicts, by submission
    stored: dict  # all the judgements of every submission that is stored
    live_standings: list  # as each of several requests saw them
    rebuilt_standings: list

    def wrongs(self):
        expected = {number: [verdict] for number, verdict in self.acknowledged.items()}
        found = [
            f"submission {it}: {self.stored.get(it)} in place of {expected.get(it)}"
            for it in expected | self.stored
            if self.stored.get(it) != expected.get(it)
        ]
        differ = any(it != self.rebuilt_standings for it in self.live_standings)
        return found + ["the standings differ from a rebuild"] * differ


def run_contest(folder, seed, count):
    with Postgres() as postgres:
        database = postgres.new_database()
        with Installation(folder, database) as site, unreliable_proxy(site.url) as proxy:
            site.run("import", write_contest(folder / "c", teams=TEAMS))
            return _Contest(site, postgres, database, proxy, seed).run(count)


class _Contest:
    def __init__(self, site, postgres, database, proxy, seed):
        self.site, self.postgres, self.database, self.proxy = site, postgres, database, proxy
        self.chance, self.teams_chance = random.Random(seed), random.Random(f"teams {seed}")
        self.acknowledged, self.is_over = {}, threading.Event()
        self.tokens = {name: site.run("judgehosts", "add", name).strip() for name in ("one", "two")}
        self.server = site.serve("--workers", 2)
        self.hosts = {name: self._start_host(name) for name in self.tokens}

    def run(self, count):
        rounds = (self.chance.sample(ROUND, len(ROUND)) for _ in itertools.count())
        faults = list(itertools.islice(itertools.chain.from_iterable(rounds), count))
        with ThreadPoolExecutor(1) as pool:
            teams = pool.submit(self._keep_submitting)
            try:
                wait_for(self._cached_files)
                for fault in faults:
                    self._cause(fault)
                    assert not teams.done(), teams.result()
                    assert all(it.poll() is None for it in self.hosts.values()), fault
                wait_for(lambda: not self.proxy.armed)
            finally:
                self.is_over.set()
        teams.result()
        wait_for(lambda: self._unjudged() == 0, 3 * PATIENCE_S)
        live = [self._standings() for _ in range(6)]
        self._kill_the_server()
        stored = {}
        for number, verdict in self._query(
            "SELECT number, verdict FROM submissions s LEFT JOIN judgements ON submission_id = s.id"
        ):
            stored.setdefault(str(number), []).append(verdict)
        kinds = Counter(it if isinstance(it, str) else it[1] for it in faults)
        return Outcome(kinds, self.acknowledged, stored, live, self._standings())

    def _cause(self, fault):
        if not isinstance(fault, str):
            self.proxy.armed.append(fault)
            wait_for(lambda: len(self.proxy.armed) < 3)
            return
        wait_for(lambda: not self.proxy.armed)
        time.sleep(self.chance.uniform(0, 0.5))
        getattr(self, "_" + fault.lower().replace(" ", "_"))()

    def _kill_a_judgehost(self):
        name = self.chance.choice(sorted(self.hosts))
        self.hosts[name].kill()
        self.hosts[name].wait()
        self.hosts[name] = self._start_host(name)

    def _kill_a_worker(self):
        children = Path(f"/proc/{self.server.pid}/task/{self.server.pid}/children")
        workers = wait_for(lambda: children.read_text().split())
        os.kill(int(workers[int(self.chance.random() * len(workers))]), signal.SIGKILL)

    def _kill_the_server(self):
        os.killpg(self.server.pid, signal.SIGKILL)
        self.server.wait()
        wait_for(lambda: not self.site.is_up())
        self.server = self.site.serve("--workers", 2)

    def _restart_postgresql(self):
        self.postgres.stop()
        time.sleep(self.chance.uniform(0, 1))
        self.postgres.start()

    def _corrupt_the_cache(self):
        files = self._cached_files()
        path = files[int(self.chance.random() * len(files))]
        path.chmod(0o644)
        path.write_bytes(b"7" * path.stat().st_size)

    def _cached_files(self):
        return sorted(self.site.folder.glob("host-*/*/blobs/*"))

    def _start_host(self, name):
        environment = {
            "JUDGEHOST_TOKEN": self.tokens[name],
            "JUDGEHOST_DIR": str(self.site.folder / f"host-{name}"),
            "JUDGEHOST_LANGUAGES": "c",
        }
        arguments = ("run", "--server", self.proxy.url, "--slots", 1)
        with (self.site.folder / f"{name}.log").open("a") as log:
            return self.site.start("judgehost", *arguments, environment=environment, stderr=log)

    def _keep_submitting(self):
        with httpx.Client(base_url=self.proxy.url, trust_env=False, timeout=PATIENCE_S) as http:
            for serial in itertools.count():
                wait_for(lambda: self.is_over.is_set() or self._has_room(), 3 * PATIENCE_S)
                if self.is_over.wait(0.1):
                    return
                verdict, source = self.teams_chance.choice(SOURCES)
                user = f"team{self.teams_chance.randint(1, TEAMS)}"
                request = {
                    "data": {"problem": self.teams_chance.choice("ab"), "language": "c"},
                    "files": {"code[]": ("a.c", f"{source}\n// {serial}\n")},
                    "headers": {"Idempotency-Key": str(serial)},
                    "auth": (user, password_of(user)),
                }
                number = wait_for(lambda request=request: _acknowledgement(http, request))
                assert number not in self.acknowledged
                self.acknowledged[number] = verdict

    def _has_room(self):
        unjudged = self._unjudged()
        return unjudged is None or unjudged < _MOST_UNJUDGED

    def _unjudged(self):
        with suppress(psycopg2.Error):
            return self._query("SELECT count(*) FROM jobs")[0][0]
        return None

    def _query(self, text):
        with closing(psycopg2.connect(self.database)) as connection, connection.cursor() as cursor:
            cursor.execute(text)
            return cursor.fetchall()

    def _standings(self):
        """On a new connection, so that either worker may answer."""
        address = f"{self.site.url}/api/contests/c/scoreboard"
        return httpx.get(address, trust_env=False, timeout=PATIENCE_S).json()["rows"]


def _acknowledgement(http, request):
    """None if the team has to try again."""
    try:
        response = http.post("/api/contests/c/submissions", **request)
    except httpx.TransportError:
        return None
    assert response.status_code in (201, 429, 503), response.text
    return response.json()["id"] if response.status_code == 201 else None

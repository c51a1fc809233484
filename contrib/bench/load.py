"""A contest of 50,000 teams under load, through real servers, on both databases."""

import asyncio
import itertools
import random
import re
import resource
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL
from urllib.parse import urlencode

import msgspec

from contrib.bench.session import Session
from contrib.bench.standings import write_history
from contrib.bench.wire import Client, Listener, Tally, basic, closed_loop, open_loop, request
from judgehost.contract import messages
from judgehost.contract.verdicts import Verdict
from tests.packages import RIGHT_C, password_of
from tests.postgres import Postgres
from tests.system.processes import Installation

TEAMS, FEW_TEAMS, ACCOUNTS, BROWSERS = 50_000, 500, 1000, 5000
SUBMITS, READS, VERDICTS = 250, 1700, 100
SHARES = (0.125, 0.25, 0.375, 0.5, 0.75, 1, 1.5, 2)
TESTS = ["sample/1", *sorted(f"secret/{number}" for number in range(1, 20))]
SOURCE = RIGHT_C + "// As long as a usual solution.\n" * 60
RANKING, PAGE = "/api/contests/c/ranking", "/contests/c/scoreboard"

Work = Callable[[], Awaitable[bool]]


class Crowd:
    """The teams and judgehosts of one server."""

    def __init__(self, site: Installation, teams: int, host_token: str) -> None:
        self.client = Client(int(site.url.rpartition(":")[2]))
        self.teams = teams
        self.cookies: list[str] = []
        self._chance = random.Random(0)
        self._tokens = itertools.count()
        self._users = [basic(f"team{n}", password_of(f"team{n}")) for n in range(1, ACCOUNTS + 1)]
        self._users = self._users[:teams]
        self._host = {
            "Authorization": f"Bearer {host_token}",
            messages.PROTOCOL_HEADER: str(messages.PROTOCOL_VERSION),
        }
        self._reports = [_report(passed) for passed in (1, 2, 5, 12, len(TESTS), len(TESTS))]

    async def get(self, path: str, headers: dict[str, str] | None = None) -> bool:
        return (await self.client.send(request(path, headers))).status == 200

    async def log_in(self, number: int) -> None:
        form = await self.client.send(request("/login"))
        fields = {
            "csrf_token": re.findall(rb'name="csrf_token" value="(.*?)"', form.body)[0],
            "username": f"team{number}",
            "password": password_of(f"team{number}"),
        }
        headers = {
            "Cookie": _cookie(form.head),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        answer = await self.client.send(request("/login", headers, urlencode(fields).encode()))
        assert answer.status == 303, answer.body
        self.cookies.append(_cookie(answer.head))

    async def greet_every_worker(self) -> None:
        """A worker hashes a password the first time that it sees it."""
        for user in self._users:
            assert all(await asyncio.gather(*(self.get(RANKING, user) for _ in range(8))))

    def read_page(self) -> Awaitable[bool]:
        page = self._chance.randint(1, self.teams // 50)
        return self.get(f"{RANKING}?page={page}", self._chance.choice(self._users))

    def read_neighbours(self) -> Awaitable[bool]:
        team = self._chance.randint(1, self.teams)
        return self.get(f"{RANKING}?around={team}", self._chance.choice(self._users))

    def read_either(self) -> Awaitable[bool]:
        return self.read_page() if self._chance.random() < 0.5 else self.read_neighbours()

    def read_html(self, **headers: str) -> Awaitable[bool]:
        page = self._chance.randint(1, self.teams // 100)
        return self.get(
            f"{PAGE}?page={page}", {"Cookie": self._chance.choice(self.cookies), **headers}
        )

    def refresh_html(self) -> Awaitable[bool]:
        return self.read_html(**{"Juryroom-Refresh": "results"})

    async def submit(self) -> bool:
        given = {"contest_id": "c", "problem": "a", "language": "c", "code": SOURCE}
        body = msgspec.json.encode(given | {"client_token": str(next(self._tokens))})
        sent = request("/api/submissions", self._chance.choice(self._users), body)
        return (await self.client.send(sent)).status == 202

    async def claim(self) -> dict[str, str] | None:
        answer = await self._as_host("/claim", messages.Claim({"c": "1"}, wait_s=1))
        return msgspec.json.decode(answer) if answer else None

    async def report(self, task: dict[str, str]) -> bool:
        """A submission that only gets its samples early fails them."""
        is_early = task["scope"] == messages.Scope.SCREENING
        outcome = _report(0) if is_early else self._chance.choice(self._reports)
        return await self._as_host(f"/leases/{task['lease']}/report", outcome) is not None

    async def judge(self) -> bool:
        for _ in range(5):
            if task := await self.claim():
                return await self.report(task)
        return False

    async def beat(self) -> bool:
        beat = messages.Heartbeat(sandbox="simulated", slots=100, languages={"c": "1"})
        return await self._as_host("/heartbeat", beat) is not None

    async def _as_host(self, path: str, message: object) -> bytes | None:
        sent = request(messages.API_PATH + path, self._host, msgspec.json.encode(message))
        answer = await self.client.send(sent)
        return answer.body if answer.status in (200, 204) else None


def _cookie(head: bytes) -> str:
    return re.findall(rb"Set-Cookie: (juryroom=[^;]*)", head)[0].decode()


def _report(passed: int) -> messages.Judged:
    tests = tuple(
        messages.TestResult(
            name=name,
            verdict=Verdict.AC if place < passed else Verdict.WA,
            cpu_s=0.1,
            wall_s=0.1,
            memory_kib=1000,
        )
        for place, name in enumerate(TESTS[: passed + 1])
    )
    return messages.Judged(toolchain="1", compiled=True, tests=tests)


class _DurablePostgres(Postgres):
    def _run(self, program: str, *arguments: str) -> None:
        super()._run(program, *(it.replace("fsync=off", "fsync=on") for it in arguments))


@contextmanager
def _installed(folder: Path, package: Path, database: str) -> Iterator[Installation]:
    with ExitStack() as stack:
        url = stack.enter_context(_DurablePostgres()).new_database() if database != "sqlite" else ""
        folder.mkdir()
        site = stack.enter_context(Installation(folder, url))
        assert (
            site.start("domserver", "import", package, stderr=DEVNULL, stdout=DEVNULL).wait() == 0
        )
        yield site


def big_contest(session: Session) -> None:
    """Restart, logins, reads, a mixed load and 5,000 browsers, with 400,000 submissions."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    files = {
        f"problems/a/data/secret/{number}.{part}": text
        for number in range(2, len(TESTS))
        for part, text in (("in", f"{number} 0\n"), ("ans", f"{number}\n"))
    }
    packages = {
        teams: write_history(session.folder / f"{teams}/c", teams, min(teams, ACCOUNTS), **files)
        for teams in (FEW_TEAMS, TEAMS)
    }
    for database, workers in (("sqlite", 1), ("postgresql", 2)):
        print(f"  {database}, {workers} worker(s)", flush=True)
        few = {}
        for teams, package in packages.items():
            with _installed(session.folder / f"{database}-{teams}", package, database) as site:
                few = asyncio.run(measure(session, site, teams, workers, few))


async def measure(
    session: Session, site: Installation, teams: int, workers: int, few: dict[str, float]
) -> dict[str, float]:
    """Without `few`, the rates of a small contest, it only measures those."""
    crowd = Crowd(site, teams, site.run("judgehosts", "add", f"host{time.time_ns()}").strip())
    began = time.perf_counter()
    server = site.serve("--workers", workers)
    assert all(await asyncio.gather(*(crowd.get(RANKING) for _ in range(16))))
    restart_s = time.perf_counter() - began
    await asyncio.sleep(restart_s)  # another worker may not have been asked yet
    others = await _logins(crowd)
    await crowd.greet_every_worker()
    rates = await _rates(session, crowd)
    if not few:
        return rates

    session.report("restart to standings", f"{restart_s:.1f} s", "10 s", restart_s <= 10)
    slowest = others.percentile_ms(99)
    figure = f"99% of others within {slowest:.0f} ms, {others.errors} errors"
    session.report(f"{ACCOUNTS:,} logins", figure, "250 ms", slowest <= 250 and not others.errors)
    trivial = rates.pop("a trivial route")
    session.report("a trivial route", f"{trivial:,.0f} a second")
    for name, rate in rates.items():
        share, share_of_few = rate / trivial, few[name] / few["a trivial route"]
        figure = f"{rate:,.0f} a second, {share:.2f} of it ({share_of_few:.2f} with 500 teams)"
        session.report(name, figure, "0.5", share >= 0.5)
    await _ceiling(session, crowd)
    await _browsers(session, crowd)
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in children)
    peak_mib = max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) >> 10
    session.report("a worker's peak memory", f"{peak_mib} MiB", "1 GiB", peak_mib <= 1024)
    return rates


async def _logins(crowd: Crowd) -> Tally:
    numbers = range(1, min(crowd.teams, ACCOUNTS) + 1)
    storm = asyncio.gather(*map(crowd.log_in, numbers))
    bystander, others = Client(crowd.client.port), Tally()

    async def read() -> bool:
        return (await bystander.send(request(RANKING))).status == 200

    while not storm.done():
        second = await open_loop(100, 1, read)
        others.seconds += second.seconds
        others.errors += second.errors
    await storm
    crowd.client.close()
    return others


async def _rates(session: Session, crowd: Crowd) -> dict[str, float]:
    kinds: dict[str, Work] = {
        "a trivial route": lambda: crowd.get("/healthz"),
        "a page of the ranking": crowd.read_page,
        "a team and its neighbours": crowd.read_neighbours,
        "the scoreboard's refresh": crowd.refresh_html,
        "the whole scoreboard page": crowd.read_html,
    }
    for address, size in ((RANKING, 50), (PAGE, 100)):  # so that every row has been rendered
        for page in range(1, crowd.teams // size + 1):
            await asyncio.gather(*(crowd.get(f"{address}?page={page}") for _ in range(8)))
    return {name: await closed_loop(16, 4 * session.scale, work) for name, work in kinds.items()}


async def mixed_load(crowd: Crowd, share: float, seconds: float) -> tuple[Tally, Tally, int]:
    """The submits, the reads, and the errors of all."""
    tallies = await asyncio.gather(
        open_loop(share * SUBMITS, seconds, crowd.submit, 1),
        open_loop(share * READS, seconds, crowd.read_either, 2),
        open_loop(share * VERDICTS, seconds, crowd.judge, 3),
        open_loop(1, seconds, crowd.beat, 4),
    )
    crowd.client.close()
    return tallies[0], tallies[1], sum(it.errors for it in tallies)


async def _ceiling(session: Session, crowd: Crowd) -> None:
    held = slow_ms = 0.0
    await mixed_load(crowd, SHARES[0], 2)
    for share in SHARES:
        if (share > 1 > held) or (share != 1 and slow_ms > 1000):
            continue
        submits, reads, errors = await mixed_load(crowd, share, 8 * session.scale)
        slow_ms = submits.percentile_ms(95)
        figure = f"95% of submits within {slow_ms:,.1f} ms, of reads {reads.percentile_ms(95):,.1f}"
        is_held = slow_ms <= 20 and not errors
        target = "20 ms" if share == 1 else ""
        session.report(
            f"{share:g} of the mixed load",
            f"{figure}, {errors} errors",
            target,
            is_held or not target,
        )
        held = share if is_held else held


async def _browsers(session: Session, crowd: Crowd) -> None:
    """One in ten has the scoreboard open, and fetches it when told to."""
    loop, fetches = asyncio.get_running_loop(), []

    def hear(data: bytes) -> None:
        if b'"results"' in data:
            fetches.append(asyncio.ensure_future(crowd.refresh_html()))

    listeners = []
    for number in range(BROWSERS):
        watches = number % 10 == 0
        auth = msgspec.json.encode({"contest": "c", "results": watches})
        cookie = crowd.cookies[number % len(crowd.cookies)]
        listeners.append(listener := Listener(auth, cookie, hear if watches else lambda _: None))
        await loop.create_connection(lambda made=listener: made, "127.0.0.1", crowd.client.port)
        await listener.joined
    slowest_s = 0.0
    for _ in range(session.repeats(5)):
        assert await crowd.submit() and (task := await crowd.claim())
        await asyncio.sleep(2)
        fetches.clear()
        began = time.perf_counter()
        assert await crowd.report(task)
        while len(fetches) < BROWSERS // 10:
            assert time.perf_counter() < began + 30
            await asyncio.sleep(0.01)
        assert all(await asyncio.gather(*fetches))
        slowest_s = max(slowest_s, time.perf_counter() - began)
    for listener in listeners:
        listener.transport.close()
    label = f"a verdict on 500 boards, {BROWSERS:,} connected"
    session.report(label, f"{slowest_s:.2f} s at worst", "1 s", slowest_s <= 1)

"""A whole hall logs in at once, while others go on reading."""

import asyncio
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager
from subprocess import DEVNULL
from threading import Event
from urllib.parse import urlencode, urlsplit

from contrib.bench.session import Session
from tests.packages import password_of, write_contest
from tests.system.processes import Installation

TEAMS = 1000
READS_PER_S = 50
TARGET_S = 0.25


class _Browser:
    """Far lighter than a real client, which would take the server's cores."""

    def __init__(self, url: str) -> None:
        self._port = urlsplit(url).port
        self._cookie = ""
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, form: str = "") -> tuple[str, str]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        writer.write(
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Cookie: {self._cookie}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(form)}\r\n\r\n{form}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        assert head.split()[1] < "400", head
        self._cookie = _first("Set-Cookie: (juryroom=[^;]*)", head) or self._cookie
        body = await reader.readexactly(int(_first(r"Content-Length: (\d+)", head)))
        return _first(r"Location: (\S+)", head), body.decode()

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()


def _first(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text)) else ""


async def _log_in(url: str, teams: int) -> None:
    async def enter(browser: _Browser, page: str, username: str) -> None:
        token = _first('name="csrf_token" value="(.*?)"', page)
        form = {"csrf_token": token, "username": username, "password": password_of(username)}
        location, _ = await browser.ask("/login", urlencode(form))
        while location:
            location, page = await browser.ask(location)
        assert "Log out" in page
        browser.close()

    browsers = [_Browser(url) for _ in range(teams)]
    pages = await asyncio.gather(*(it.ask("/login") for it in browsers))
    await asyncio.gather(*(enter(it, pages[n][1], f"team{n + 1}") for n, it in enumerate(browsers)))


def _read_until(url: str, done: Event) -> list[float]:
    """Open-loop: each read is timed from when it was due."""
    idle: list[_Browser] = []

    async def read(due: float) -> float:
        browser = idle.pop() if idle else _Browser(url)
        await browser.ask("/api/contests/c/problems")
        idle.append(browser)
        return time.monotonic() - due

    async def keep_reading() -> list[float]:
        began = time.monotonic()
        reads: list[asyncio.Task[float]] = []
        while not done.is_set():
            due = began + len(reads) / READS_PER_S
            await asyncio.sleep(due - time.monotonic())
            reads.append(asyncio.create_task(read(due)))
        return await asyncio.gather(*reads)

    return sorted(asyncio.run(keep_reading()))


def hall_logs_in(session: Session) -> None:
    """Teams open the login page, log in and land, all at once. Others read 50 times a second."""
    teams = session.repeats(TEAMS)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with Installation(session.folder) as site, Manager() as manager, ProcessPoolExecutor(1) as pool:
        package = write_contest(session.folder / "c", teams=teams)
        assert site.start("domserver", "import", package, stdout=DEVNULL).wait() == 0
        site.serve()
        site.http.get("/api/contests/c/problems").raise_for_status()
        reading = pool.submit(_read_until, site.url, done := manager.Event())
        began = time.monotonic()
        try:
            asyncio.run(_log_in(site.url, teams))
        finally:
            done.set()
        session.report(f"{teams:,} teams are in after", f"{time.monotonic() - began:.1f} s")
        times = reading.result()
    slow = times[int(0.99 * len(times))]
    figure = f"{1000 * slow:.0f} ms (median {1000 * times[len(times) // 2]:.0f} ms)"
    session.report("99% of other requests", figure, "250 ms", slow <= TARGET_S)

"""What the Contest API's long answers cost, and what they cost other requests."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx

from contrib.bench.session import Session
from contrib.bench.standings import SUBMISSIONS_EACH, write_history
from tests.packages import RIGHT_C
from tests.system.processes import Installation

TEAMS = 50_000
READERS = 500
MAX_DELAY_S = 0.25
CONTEST = "/api/contests/c"


def long_answers(session: Session) -> None:
    """400,000 judged submissions as lists and as a feed, while another client keeps asking."""
    teams = session.repeats(TEAMS)
    with Installation(session.folder) as site:
        site.run("import", write_history(session.folder / "c", teams))
        measure(session, site, site.serve().pid, teams * SUBMISSIONS_EACH)


def measure(session: Session, site: Installation, pid: int, submissions: int) -> None:
    site.http.get(f"{CONTEST}/awards")  # builds the standings, which `standings` times
    feed = f"{CONTEST}/event-feed?stream=false"
    last_lines = b""

    def download(address: str) -> int:
        nonlocal last_lines
        objects = 0
        with site.http.stream("GET", address) as response:
            for chunk in response.raise_for_status().iter_raw():
                objects += chunk.count(b"}\n" if address == feed else b"},{")
                last_lines = (last_lines + chunk)[-200:]
        return objects

    for label, address in (
        ("submissions", f"{CONTEST}/submissions"),
        ("judgements", f"{CONTEST}/judgements"),
        ("the feed, for its first reader", feed),
        ("the feed, for later ones", feed),
    ):
        objects, seconds, delays = _beside_requests(site, lambda it=address: download(it))
        assert objects > 0.99 * submissions
        session.report(label, f"{seconds:.1f} s, {objects / seconds:,.0f} objects/s")
        usual, slow = median(delays), sorted(delays)[len(delays) * 99 // 100]
        figures = " / ".join(f"{1000 * it:,.0f}" for it in (usual, slow, max(delays)))
        label = "  another request: median / p99 / most"
        session.report(label, f"{figures} ms", f"p99 {MAX_DELAY_S} s", slow <= MAX_DELAY_S)

    with ExitStack() as stack:
        before = _memory_kib(pid)
        for reader in [stack.enter_context(_reader(site, "")) for _ in range(20)]:
            reader.recv(1)
        time.sleep(5)  # by then every buffer is full
        growth = (_memory_kib(pid) - before) / 20
        session.report("a reader that stalls", f"{growth:,.0f} KiB", "2 MiB", growth <= 2048)
    token = last_lines.rpartition(b'"token":"')[2].partition(b'"')[0].decode()
    for count in (1, READERS):
        seconds = _submission_to_readers(site, token, count)
        session.report(
            f"from submitting to the last of {count} readers", f"{1000 * seconds:.0f} ms"
        )


def _beside_requests(site: Installation, work: Callable[[], int]) -> tuple[int, float, list[float]]:
    delays = []
    with ThreadPoolExecutor(1) as pool, httpx.Client(trust_env=False, timeout=60) as other:
        began, done = time.perf_counter(), pool.submit(work)
        while not done.done() or not delays:
            delays.append(other.get(f"{site.url}{CONTEST}/state").elapsed.total_seconds())
            time.sleep(0.02)
        return done.result(), time.perf_counter() - began, delays


def _reader(site: Installation, token: str) -> socket.socket:
    url = httpx.URL(site.url)
    reader = socket.create_connection((url.host, url.port), timeout=60)
    request = f"GET {CONTEST}/event-feed?since_token={token} HTTP/1.1\r\nHost: bench\r\n\r\n"
    reader.sendall(request.encode())
    return reader


def _submission_to_readers(site: Installation, token: str, count: int) -> float:
    def once(readers: list[socket.socket]) -> float:
        began = time.perf_counter()
        wanted = f'"submissions","id":"{site.submit("a", "a.c", RIGHT_C)}"'.encode()
        for reader in readers:
            received = b""
            while wanted not in received:
                received += reader.recv(1 << 16)
        return time.perf_counter() - began

    with ExitStack() as stack:
        readers = [stack.enter_context(_reader(site, token)) for _ in range(count)]
        return median([once(readers) for _ in range(10)][1:])


def _memory_kib(master: int) -> int:
    [worker] = Path(f"/proc/{master}/task/{master}/children").read_text().split()[:1]
    status = Path(f"/proc/{worker}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0])

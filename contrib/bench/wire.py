"""HTTP and Socket.IO clients that cost little, since they share the server's two cores."""

import asyncio
import base64
import random
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from statistics import quantiles

MAX_CONNECTIONS = 2000
_LENGTH = re.compile(rb"\r\nContent-Length: (\d+)", re.IGNORECASE)


def request(path: str, headers: dict[str, str] | None = None, body: bytes | None = None) -> bytes:
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: localhost"]
    given = (
        {} if body is None else {"Content-Type": "application/json", "Content-Length": len(body)}
    )
    lines += [f"{name}: {value}" for name, value in (given | (headers or {})).items()]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


def basic(username: str, password: str) -> dict[str, str]:
    return {
        "Authorization": "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()
    }


@dataclass
class Answer:
    status: int
    head: bytes
    body: bytes


class _Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self.answer: asyncio.Future[Answer] | None = None
        self.is_open = True
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        if (end := self._received.find(b"\r\n\r\n")) < 0:
            return
        length = _LENGTH.search(self._received, 0, end)
        if len(self._received) >= end + 4 + (int(length[1]) if length else 0):
            whole, self._received = self._received, b""
            self._settle(Answer(int(whole[9:12]), whole[:end], whole[end + 4 :]))

    def connection_lost(self, _error: Exception | None) -> None:
        self.is_open = False
        self._settle(Answer(0, b"", b""))

    def _settle(self, answer: Answer) -> None:
        if self.answer and not self.answer.done():
            self.answer.set_result(answer)


class Client:
    """It opens another connection whenever all are busy, as more browsers would."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._idle: list[_Connection] = []
        self._room = asyncio.Semaphore(MAX_CONNECTIONS)

    async def send(self, message: bytes) -> Answer:
        loop = asyncio.get_running_loop()
        async with self._room:
            while self._idle and not self._idle[-1].is_open:
                self._idle.pop()
            if self._idle:
                connection = self._idle.pop(random.randrange(len(self._idle)))
            else:
                _, connection = await loop.create_connection(_Connection, "127.0.0.1", self.port)
            if not connection.is_open:
                return Answer(0, b"", b"")
            connection.answer = loop.create_future()
            connection.transport.write(message)
            answer = await connection.answer
        self._idle.append(connection)
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().transport.close()


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0

    def percentile_ms(self, percent: int) -> float:
        return 1000 * quantiles(self.seconds, n=100, method="inclusive")[percent - 1]


async def open_loop(
    rate: float, seconds: float, work: Callable[[], Awaitable[bool]], seed: int = 0
) -> Tally:
    """Arrivals are random, and wait for no answer. Each is timed from when it was due."""
    tally, chance, running = Tally(), random.Random(seed), set()

    async def timed(due: float) -> None:
        has_worked = await work()
        tally.errors += not has_worked
        tally.seconds.append(time.perf_counter() - due)

    began = due = time.perf_counter()
    while (due := due + chance.expovariate(rate)) < began + seconds:
        if (ahead := due - time.perf_counter()) > 0:
            await asyncio.sleep(ahead)
        running.add(task := asyncio.ensure_future(timed(due)))
        task.add_done_callback(running.discard)
    await asyncio.gather(*running)
    return tally


async def closed_loop(clients: int, seconds: float, work: Callable[[], Awaitable[bool]]) -> float:
    """How many a second are done when each client asks again at once."""
    began = time.perf_counter()

    async def keep_asking() -> int:
        done = 0
        while time.perf_counter() < began + seconds:
            assert await work()
            done += 1
        return done

    counts = await asyncio.gather(*(keep_asking() for _ in range(clients)))
    return sum(counts) / (time.perf_counter() - began)


class Listener(asyncio.Protocol):
    """A page's websocket. The server's messages are short, and come whole."""

    def __init__(self, auth: bytes, cookie: str, hear: Callable[[bytes], None]) -> None:
        self.joined: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._auth, self._cookie, self._hear = auth, cookie, hear

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport
        headers = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(random.randbytes(16)).decode(),
            "Cookie": self._cookie,
        }
        transport.write(request("/socket.io/?EIO=4&transport=websocket", headers))

    def data_received(self, data: bytes) -> None:
        if b"pingInterval" in data:
            self._say(b"40" + self._auth)
        elif not self.joined.done() and b'40{"sid"' in data:
            self.joined.set_result(None)
        if b"\x81\x012" in data:
            self._say(b"3")
        if b"42[" in data:
            self._hear(data)

    def _say(self, text: bytes) -> None:
        self.transport.write(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)

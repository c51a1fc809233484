"""Three ways to have solutions judged: Juryroom whole, DMOJ's judge alone, and no judge at all."""

import json
import math
import os
import queue
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol

import websocket
import yaml

from contrib.bench.peers import dmoj_driver
from contrib.bench.workloads import MEMORY_MIB, Source, Workload
from judgehost.contract.validator_flags import parse_validator_flags
from tests.packages import password_of, write_contest, write_problem
from tests.system.processes import Installation


class NotAcceptedError(Exception):
    pass


class Contender(Protocol):
    def judge(self, workload: Workload, sources: Sequence[Source]) -> None:
        """Returns when all have been accepted."""


def seconds_for(contender: Contender, workload: Workload, source: Source, count: int = 1) -> float:
    sources = [source.never_seen() for _ in range(count)]
    started = time.perf_counter()
    contender.judge(workload, sources)
    return time.perf_counter() - started


class Juryroom:
    """A server on SQLite and one judgehost. A team submits over HTTP, and awaits the push."""

    def __init__(self, site: Installation, judgehost_pid: int) -> None:
        self.judgehost_pid = judgehost_pid
        self._site = site
        token = re.search(r'name="csrf_token" value="([^"]+)', site.http.get("/login").text)
        assert token
        login = {"username": "team1", "password": password_of("team1"), "csrf_token": token[1]}
        site.http.post("/login", data=login)
        self._cookie = "; ".join(f"{name}={value}" for name, value in site.http.cookies.items())
        site.http.cookies.clear()
        self._socket = self._listen()

    def close(self) -> None:
        self._socket.close()

    def judge(self, workload: Workload, sources: Sequence[Source]) -> None:
        if time.monotonic() - self._connected_at > 20:  # it has not answered pings meanwhile
            self._socket.close()
            self._socket = self._listen()
        waiting = {self._site.submit(workload.id, it.name, it.text, it.language) for it in sources}
        while waiting:
            packet = self._socket.recv()
            if packet == "2":
                self._socket.send("3")
            elif isinstance(packet, str) and packet.startswith('42["submission"'):
                pushed = json.loads(packet[2:])[1]
                if pushed["verdict"] == "AC":
                    waiting.discard(pushed["id"])
                elif pushed["verdict"] and pushed["id"] in waiting:
                    raise NotAcceptedError(f"Juryroom says {pushed['verdict']}")

    def _listen(self) -> websocket.WebSocket:
        address = f"ws{self._site.url.removeprefix('http')}/socket.io/?EIO=4&transport=websocket"
        socket = websocket.create_connection(address, timeout=300, cookie=self._cookie)
        socket.recv()
        socket.send('40{"contest": "c"}')
        socket.recv()
        self._connected_at = time.monotonic()
        return socket


@contextmanager
def juryroom(
    parent: Path, workloads: Sequence[Workload], sandbox: str, slots: int
) -> Iterator[Juryroom]:
    folder = Path(tempfile.mkdtemp(dir=parent))
    problems = [{"id": it.id, "label": f"P{number}"} for number, it in enumerate(workloads)]
    contest = write_contest(folder / "c", {"problems.yaml": yaml.safe_dump(problems)})
    shutil.rmtree(contest / "problems")
    for workload in workloads:
        write_package(contest / "problems" / workload.id, workload)
    with Installation(folder) as site, (folder / "log").open("w") as log:
        site.run("import", contest)
        site.serve()
        token = site.run("judgehosts", "add", "bench").strip()
        judgehost = site.start(
            *("judgehost", "run", "--server", site.url, "--slots", slots),
            environment={
                "JUDGEHOST_TOKEN": token,
                "JUDGEHOST_SANDBOX": sandbox,
                "JUDGEHOST_LANGUAGES": ",".join(_DMOJ_LANGUAGES),
            },
            stderr=log,
        )
        try:
            with closing(Juryroom(site, judgehost.pid)) as contender:
                yield contender
        except Exception as error:
            error.add_note((folder / "log").read_text()[-2000:])
            raise


def write_package(folder: Path, workload: Workload) -> None:
    largest_mib = max(answer.stat().st_size for _, answer in workload.tests) >> 20
    settings = {"name": workload.id, "validator_flags": " ".join(workload.validator_flags)}
    limits = {"limits": {"memory": MEMORY_MIB, "output": 2 * largest_mib + 8}}
    files = {"problem.yaml": yaml.safe_dump(settings | limits), ".timelimit": str(workload.time_s)}
    write_problem(folder, files)
    shutil.rmtree(folder / "data")
    _copy_tests(workload, folder / "data/secret")


def _copy_tests(workload: Workload, folder: Path) -> list[tuple[str, str]]:
    folder.mkdir(parents=True)
    names = [(f"{number:04}.in", f"{number:04}.ans") for number in range(len(workload.tests))]
    for paths, pair in zip(workload.tests, names, strict=True):
        for path, name in zip(paths, pair, strict=True):
            shutil.copyfile(path, folder / name)
    return names


class _Workers:
    """Each takes one source at a time."""

    def __init__(self, workers: Sequence[Callable[[Workload, Source], None]]) -> None:
        self._threads = ThreadPoolExecutor(len(workers))
        self._idle: queue.SimpleQueue[Callable[[Workload, Source], None]] = queue.SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def judge(self, workload: Workload, sources: Sequence[Source]) -> None:
        def one(source: Source) -> None:
            worker = self._idle.get()
            try:
                worker(workload, source)
            finally:
                self._idle.put(worker)

        list(self._threads.map(one, sources))


_DMOJ_LANGUAGES = {"c": "C", "cpp": "CPP17", "java": "JAVA", "python3": "PYPY3"}
_DMOJ_RUNTIMES = {"gcc": "gcc", "g++17": "g++", "java": "java", "javac": "javac", "pypy3": "pypy3"}


@contextmanager
def dmoj(parent: Path, workloads: Sequence[Workload], judges: int) -> Iterator[Contender]:
    folder = Path(tempfile.mkdtemp(dir=parent))
    for workload in workloads:
        names = _copy_tests(workload, folder / workload.id)
        settings: dict[str, object] = {
            "test_cases": [{"in": given, "out": answer, "points": 1} for given, answer in names]
        }
        flags = parse_validator_flags(workload.validator_flags)
        if tolerance := flags.absolute_tolerance or flags.relative_tolerance:
            precision = math.floor(-math.log10(tolerance))
            settings["checker"] = {"name": "floats", "args": {"precision": precision}}
        (folder / workload.id / "init.yml").write_text(yaml.safe_dump(settings))
    runtimes = {key: os.path.realpath(f"/usr/bin/{name}") for key, name in _DMOJ_RUNTIMES.items()}
    config = {
        "problem_storage_globs": [f"{folder}/*"],
        "runtime": runtimes | {"java_mode": "server"},
    }
    (folder / "judge.yml").write_text(yaml.safe_dump(config))
    command = dmoj_driver("judge", folder / "judge.yml")

    def start(held: ExitStack) -> Callable[[Workload, Source], None]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)
        held.enter_context(process)

        def ask(workload: Workload, source: Source) -> None:
            assert process.stdin and process.stdout
            request = {
                "problem_id": workload.id,
                "language": _DMOJ_LANGUAGES[source.language],
                "source": source.text,
                "time_limit": workload.time_s,
                "memory_limit": MEMORY_MIB << 10,
            }
            print(json.dumps(request), file=process.stdin)
            results = json.loads(process.stdout.readline())
            if results != ["AC"] * len(workload.tests):
                raise NotAcceptedError(f"DMOJ says {[it for it in results if it != 'AC'][:1]}")

        return ask

    with ExitStack() as held:
        yield _Workers([start(held) for _ in range(judges)])


_BARE_COMMANDS = {  # to compile, and to run
    "c": ("gcc -O2 -o main {name}", "{folder}/main"),
    "cpp": ("g++ -std=c++17 -O2 -o main {name}", "{folder}/main"),
    "java": ("javac {name}", "/usr/bin/java -cp {folder} {stem}"),
    "python3": ("true", "/usr/bin/pypy3 {folder}/{name}"),
}


def floor(workers: int) -> Contender:
    """Compiles and runs our own solutions plainly: no sandbox, no limits and no checking."""

    def compile_and_run(workload: Workload, source: Source) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, source.name).write_text(source.text)
            values = {"folder": folder, "name": source.name, "stem": Path(source.name).stem}
            build, run = (
                [word.format_map(values) for word in command.split()]
                for command in _BARE_COMMANDS[source.language]
            )
            subprocess.run(build, cwd=folder, check=True)
            for given, _ in workload.tests:
                with given.open("rb") as stdin:
                    subprocess.run(run, stdin=stdin, stdout=subprocess.DEVNULL, check=True)

    return _Workers([compile_and_run] * workers)


def each_contender(
    folder: Path, workloads: Sequence[Workload], sandboxes: Sequence[str], slots: int
) -> Iterator[tuple[str, Contender]]:
    """One at a time, since two judgehosts would compete for the cores."""
    yield "floor", floor(slots)
    with dmoj(folder, workloads, slots) as peer:
        yield "DMOJ", peer
    for sandbox in sandboxes:
        with juryroom(folder, workloads, sandbox, slots) as ours:
            yield sandbox, ours

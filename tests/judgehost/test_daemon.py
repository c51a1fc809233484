"""The daemon against a scripted server, for answers that a real one gives only by accident."""

import copy
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest

from judgehost.client import Client, DismissedError
from judgehost.config import Settings
from judgehost.contract.checks import Checks, JurySolution
from judgehost.contract.languages import choose_languages
from judgehost.contract.messages import Claim, Heartbeat, Judged, Released, Report, Task, VerifyTask
from judgehost.contract.problem import File
from judgehost.contract.settings import SettingsError
from judgehost.daemon import Daemon
from judgehost.joining import remember, with_joined
from judgehost.slots import Slots
from tests.judgehost.problems import BLOBS, SUM_C, blob, problem, solution
from tests.system.processes import wait_for

SLEEPS = b"#include <unistd.h>\nint main(){sleep(600);}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = self.path.split("/")[3]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.errors.get(call):
            self.answer(self.server.errors[call].pop(), b'{"code": 0, "message": "scripted"}')
        elif call == "heartbeat":
            self.server.beats.append(msgspec.json.decode(body, type=Heartbeat))
            leases = self.server.beats[-1].leases
            if leases:
                self.server.working.set()
            self.answer(200, msgspec.json.encode({"lost_leases": self.server.lost & set(leases)}))
        elif call == "claim":
            self.server.claims.append(msgspec.json.decode(body, type=Claim))
            with suppress(queue.Empty):
                return self.answer(200, msgspec.json.encode(self.server.tasks.get(timeout=0.1)))
            self.answer(204)
        elif call == "preload":
            self.answer(200, msgspec.json.encode(self.server.preload))
        elif call == "blobs":
            self.answer(200, BLOBS[self.path.split("/")[4]])
        else:
            self.server.reports.put(msgspec.json.decode(body, type=Report))
            self.answer(409 if self.path.split("/")[4] in self.server.lost else 204)
        return None

    do_GET = do_POST

    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("judgehost.daemon.HEARTBEAT_S", 0.05)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as scripted:
        scripted.tasks, scripted.reports = queue.Queue(), queue.Queue()
        scripted.preload, scripted.beats, scripted.claims = [], [], []
        scripted.errors, scripted.lost, scripted.working = {}, set(), threading.Event()
        threading.Thread(target=scripted.serve_forever, args=[0.02]).start()
        yield scripted
        scripted.shutdown()


@contextmanager
def running(server, judge):
    client = Client(Settings(server=f"http://127.0.0.1:{server.server_port}", token="token"))
    stop = threading.Event()
    judge = copy.copy(judge)
    judge.slots = Slots(judge.slots.cores[:1])
    with ThreadPoolExecutor() as pool:
        daemon = pool.submit(Daemon(client, judge, choose_languages("c"), stop).run)
        try:
            yield daemon
        finally:
            stop.set()
    daemon.result()


def task(lease, source, time_s=100):
    described = blob(msgspec.json.encode(problem(time_s=time_s)))
    return Task(
        lease=lease, title=lease, problem=described, solution=solution("c", {"a.c": source})
    )


def test_every_call_is_tried_again_after_a_server_error(server, judge):
    server.errors = {call: [500, 503] for call in ("heartbeat", "claim", "blobs", "leases")}
    server.tasks.put(task("a", SUM_C, time_s=99))
    with running(server, judge):
        assert [test.verdict for test in server.reports.get(timeout=60).tests] == ["AC", "AC"]
    assert not server.errors["blobs"]


def test_lost_lease_frees_the_slot(server, judge):
    server.lost.add("a")
    server.tasks.put(task("a", SLEEPS))
    server.tasks.put(task("b", SUM_C))
    with running(server, judge):
        assert [type(server.reports.get(timeout=60)) for _ in "ab"] == [Released, Judged]


def test_work_claimed_for_another_toolchain_is_handed_back(server, judge, monkeypatch):
    monkeypatch.setattr(judge.toolchains, "version", lambda *_: "upgraded since")
    server.tasks.put(task("a", SUM_C))
    with running(server, judge):
        assert server.reports.get(timeout=60) == Released()


def test_stopping_hands_work_back(server, judge):
    server.tasks.put(task("a", SLEEPS))
    with running(server, judge):
        assert server.working.wait(60)
    assert server.reports.get_nowait() == Released()


@pytest.mark.parametrize("status", [401, 426])
def test_dismissal_ends_the_daemon_with_the_servers_words(server, judge, status):
    server.errors = {"heartbeat": [status]}
    with pytest.raises(DismissedError, match="scripted"), running(server, judge) as daemon:
        daemon.result(timeout=60)


def test_plain_http_beyond_loopback_is_refused_before_any_request():
    with pytest.raises(SettingsError, match="JUDGEHOST_ALLOW_PLAIN_HTTP"):
        Client(Settings(server="http://judge.invalid", token="token"))


def test_a_verification_is_reported_and_a_lost_one_handed_back(server, judge):
    for lease, source in (("lost", SLEEPS), ("kept", SUM_C)):
        jurys = JurySolution(name="a.c", files=(File("a.c", blob(source)),))
        checks = blob(msgspec.json.encode(Checks(solutions=(jurys,))))
        described = task(lease, source).problem
        server.tasks.put(VerifyTask(lease=lease, title=lease, problem=described, checks=checks))
    server.lost.add("lost")
    with running(server, judge):
        assert server.reports.get(timeout=60) == Released()
        assert server.reports.get(timeout=60).verification.solutions[0].verdict == "AC"


def test_it_preloads_and_tells_of_its_cache_its_progress_and_its_state(server, judge):
    coming = problem(((b"7 8\n", b"15\n"),))
    server.preload = [blob(msgspec.json.encode(coming))]
    with running(server, judge):
        wait_for(lambda: any(server.preload[0].sha256 in it.cached for it in server.claims))
        assert judge.blobs.path(coming.tests[0].answer, download=None).read_bytes() == b"15\n"
        sleeps_on_the_second = SUM_C.replace(b"printf", b"if (a > 1) sleep(600); printf")
        server.tasks.put(task("a", b"#include <unistd.h>\n" + sleeps_on_the_second))
        wait_for(lambda: server.beats[-1].tests_done == {"a": 1})
    assert server.beats[-1].free_disk_mib and server.beats[-1].clock_ms


def test_a_remembered_token_goes_to_no_other_server(tmp_path):
    remember(Settings(dir=str(tmp_path), server="https://one.invalid/", token="secret"))
    found = [
        with_joined(Settings(dir=str(tmp_path), server=server))
        for server in ("", "https://one.invalid", "https://other.invalid")
    ]
    assert [it.token for it in found] == ["secret", "secret", ""]
    assert [it.stat().st_mode & 0o777 for it in tmp_path.glob("*/joined*")] == [0o600]

"""Several servers behind nginx, on PostgreSQL and an S3-compatible store."""

import io
import json
import os
import signal
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest
from playwright.sync_api import expect

from domserver.actions.backups import back_up
from domserver.errors import CannotRunError
from domserver.progress import silently
from domserver.storage.store import current_store
from judgehost.contract.problem import Blob
from tests.domserver.backups import opened
from tests.domserver.desk import hall
from tests.packages import RIGHT_C, password_of, write_contest, write_problem, zip_folder
from tests.system.cluster import Seaweed, nginx_command, running
from tests.system.processes import PATIENCE_S, Installation, free_port, wait_for

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    with Seaweed(tmp_path_factory.mktemp("seaweed")).running() as store:
        yield store


@pytest.fixture
def cluster(seaweed, postgres, tmp_path):
    """Two servers, and an installation for all that comes through nginx. None shares a folder."""
    database_url = postgres.new_database()
    shared = seaweed.new_bucket("cluster") | {"trusted_proxies": "1", "workers": "2"}
    with ExitStack() as stack:
        machines = []
        for name in ("first", "second", "outside"):
            (tmp_path / name).mkdir()
            machines.append(stack.enter_context(Installation(tmp_path / name, database_url)))
            machines[-1].environment |= {f"DOMSERVER_{k.upper()}": v for k, v in shared.items()}
        *servers, outside = machines
        port, addresses = free_port(), [it.environment["DOMSERVER_BIND"] for it in servers]
        command = nginx_command(tmp_path, port, addresses)
        stack.enter_context(running(command, tmp_path / "nginx.log", subprocess.Popen.terminate))
        outside.url = f"https://127.0.0.1:{port}"
        outside.environment["JUDGEHOST_LANGUAGES"] = "c"
        outside.environment["JUDGEHOST_CA_FILE"] = str(tmp_path / "tls.crt")
        trusted = ssl.create_default_context(cafile=tmp_path / "tls.crt")
        outside.http = httpx.Client(
            base_url=outside.url, verify=trusted, trust_env=False, timeout=PATIENCE_S
        )
        yield machines


def kill(server):
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def test_losing_a_server_loses_nothing_and_browsers_catch_up(cluster, open_page):
    first, second, outside = cluster
    outside.run("import", write_contest(outside.folder / "c", hall(), printing=True))
    server = first.serve()
    wait_for(outside.is_up)
    outside.add_judgehost()
    team, jury = (
        open_page(outside, user, "/contests/c/clarifications", ignore_https_errors=True)
        for user in ("team1", "jury")
    )
    expect(team.locator("body[data-connected]")).to_be_visible()
    assert all(cookie["secure"] for cookie in team.context.cookies())
    acknowledged = [outside.submit("a", "a.c", RIGHT_C)]
    assert outside.verdicts(1) == {"1": "AC"}

    # The browsers' sockets and the judgehost's poll are all on the first server when it dies.
    second.serve()
    with ThreadPoolExecutor(3) as pool:

        def acknowledgement(number):
            """A request that meets the dying server fails, and its sender repeats it."""
            auth = (f"team{number % 3 + 1}", password_of(f"team{number % 3 + 1}"))
            with suppress(AssertionError):
                return outside.submit("b", "a.c", RIGHT_C, auth=auth, key=f"key{number}")

        def submit(number):
            acknowledged.append(wait_for(lambda: acknowledgement(number)))
            if number == 4:
                kill(server)

        list(pool.map(submit, range(12)))
    outside.run("clarifications", "announce", "c", "One server is down.")
    assert len(acknowledged) == 13
    for page in (team, jury):
        expect(page.locator("#messages")).to_contain_text("One server is down.")
        expect(page.locator("body[data-connected]")).to_be_visible()
    stored = [it["id"] for it in outside.http.get("/api/contests/c/submissions").json()]
    assert sorted(acknowledged) == sorted(stored)
    assert outside.verdicts(len(stored)) == dict.fromkeys(stored, "AC")

    # With it back, forms, tasks and the feed work across servers.
    first.serve()
    with outside.http.stream("GET", "/api/contests/c/event-feed") as feed:
        events = (json.loads(line) for line in feed.iter_lines() if line)
        next(it for it in events if it["type"] == "clarifications")
        jury.get_by_label("Message").fill("It is back.")
        jury.get_by_role("button", name="Send").click()
        next(it for it in events if it["type"] == "clarifications" and "back" in it["data"]["text"])
    team.goto("/contests/c/print")
    team.get_by_label("Or paste code").fill(RIGHT_C)
    team.get_by_role("button", name="Print").click()
    expect(team.locator("#printouts")).to_contain_text("1 page")
    assert jury.request.get("/contests/c/printouts/1.pdf").body().startswith(b"%PDF")
    boards = [it.http.get("/api/contests/c/scoreboard").json()["rows"] for it in (first, second)]
    assert boards[0] == boards[1]

    # An upload far above nginx's usual limit, whose files both servers can then hand out.
    tool = os.urandom(20 << 20)
    problem = write_problem(outside.folder / "large", {"attachments/tool.bin": tool})
    uploaded = outside.http.post(
        "/api/contests/c/problems",
        data={"problem": "b"},
        files={"zip": ("b.zip", zip_folder(problem, outside.folder / "b.zip").read_bytes())},
        auth=("admin", password_of("admin")),
    )
    assert uploaded.is_success, uploaded.text
    for machine in cluster:
        assert machine.http.get("/contests/c/problems/b/attachments/tool.bin").content == tool


def test_every_server_sees_the_files_of_another(seaweed, tmp_path):
    bucket = seaweed.new_bucket("files")
    content = os.urandom(20 << 20)  # it goes up in parts
    name = Blob.of_bytes(content).sha256
    with opened(data=str(tmp_path / "one"), **bucket):
        one = current_store().blobs
    one.put(name, content)
    temporary = one.put_temporary(io.BytesIO(b"an upload"))
    with opened(data=str(tmp_path / "other"), **bucket):
        other = current_store().blobs
        assert other.names() == [name] and other.read(temporary) == b"an upload"
        with ThreadPoolExecutor(4) as pool:
            assert all(it == content for it in pool.map(other.read, [name] * 4))
        assert not other.path("0" * 64).exists()
        assert back_up(tmp_path / "backup.zip", silently) == ((0, 0, 1), [])
    other.delete(temporary)
    os.utime(one.path(temporary), (0, 0))
    one.put_temporary(io.BytesIO())
    assert not one.path(temporary).exists()


def test_a_store_that_refuses_or_holds_wrong_bytes_gives_an_error(seaweed, tmp_path):
    bucket = seaweed.new_bucket("faults")
    name = Blob.of_bytes(b"right").sha256
    with opened(data=str(tmp_path), **bucket | {"s3_secret_key": "wrong"}):
        blobs = current_store().blobs
    with pytest.raises(CannotRunError, match="Cannot use http"):
        blobs.put(name, b"right")
    with opened(data=str(tmp_path), **bucket):
        blobs = current_store().blobs
    blobs.put(name, b"right")
    assert blobs.names() == [name]
    blobs.path(name).unlink()
    seaweed.client.put_object(Bucket="faults", Key=f"contests/{name}", Body=b"wrong")
    with pytest.raises(CannotRunError, match="damaged"):
        blobs.read(name)

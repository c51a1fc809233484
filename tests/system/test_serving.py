import json
import os
import signal
import socket
import subprocess
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest
import websocket

from domserver import clock
from domserver.formats.times import parse_instant
from judgehost.contract.messages import API_PATH, PROTOCOL_HEADER, PROTOCOL_VERSION
from tests.packages import RIGHT_C, WRONG_C, password_of, write_contest
from tests.system.processes import Installation, wait_for

SLEEPY_C = RIGHT_C.replace("int main(){", "#include <unistd.h>\nint main(){usleep(1500000);")


@pytest.fixture
def loaded(installation):
    installation.run("import", write_contest(installation.folder / "c"))
    return installation


def is_judging(installation):
    return any(it["busy"] for it in json.loads(installation.run("judgehosts", "list", "--json")))


def listen(installation, **options):
    address = installation.url.replace("http", "ws") + "/socket.io/?EIO=4&transport=websocket"
    connection = websocket.create_connection(address, timeout=60, **options)
    connection.recv()
    connection.send('40{"contest": "c"}')
    assert connection.recv().startswith("40")
    return connection


def start_upload(installation):
    """Sends a submission except for its last byte."""
    request = installation.http.build_request(
        "POST",
        "/api/contests/c/submissions",
        data={"problem": "a", "language": "c"},
        files={"code": ("a.c", RIGHT_C)},
    )
    body = request.read()
    login = b64encode(f"team1:{password_of('team1')}".encode()).decode()
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    head = f"POST {request.url.path} HTTP/1.1\r\n{headers}Authorization: Basic {login}\r\n\r\n"
    connection = socket.create_connection((request.url.host, request.url.port), timeout=60)
    connection.sendall(head.encode() + body[:-1])
    assert installation.is_up()  # the server has had its turn to read
    return connection, body[-1:]


def test_a_judgehost_outlives_a_killed_server_and_nothing_is_lost(loaded):
    server = loaded.serve()
    judgehost = loaded.add_judgehost()
    loaded.submit("a", "a.c", SLEEPY_C)
    wait_for(lambda: is_judging(loaded))
    loaded.submit("a", "a.c", WRONG_C)
    os.killpg(server.pid, signal.SIGKILL)
    wait_for(lambda: not loaded.is_up())
    loaded.serve()
    assert loaded.verdicts(2) == {"1": "AC", "2": "WA"}
    assert judgehost.poll() is None


def test_a_killed_judgehosts_work_is_finished_by_another(loaded):
    loaded.serve()
    first = loaded.add_judgehost("first")
    loaded.submit("a", "a.c", SLEEPY_C)
    wait_for(lambda: is_judging(loaded))
    first.kill()
    loaded.add_judgehost("second")
    assert loaded.verdicts(1) == {"1": "AC"}


def test_a_broken_validator_alerts_the_jury_and_spares_other_problems(installation, open_page):
    broken = {
        "problems/a/problem.yaml": "validation: custom",
        "problems/a/output_validators/v.c": "int main(){return 0;}",
    }
    installation.run("import", write_contest(installation.folder / "c", broken))
    installation.serve()
    installation.add_judgehost()
    for problem in "ab":
        installation.submit(problem, "a.c", RIGHT_C)
    assert installation.verdicts(2) == {"1": "JE", "2": "AC"}
    assert "Judging failed 3 times" in open_page(installation, "jury", "/jury").inner_text("main")


def test_a_submission_is_timed_by_its_last_byte_and_a_stopping_server_waits_for_it(loaded):
    server = loaded.serve()
    connection, rest = start_upload(loaded)
    server.terminate()
    last_byte = clock.now() + 500
    wait_for(lambda: clock.now() >= last_byte)
    with closing(connection):
        connection.sendall(rest)
        head, _, body = connection.makefile().read().partition("\n\n")
    assert head.startswith("HTTP/1.1 201")
    assert parse_instant(json.loads(body)["time"]) >= last_byte
    assert server.wait(30) == 0


def test_an_upload_that_is_cut_short_stores_nothing(loaded):
    loaded.serve()
    connection, _ = start_upload(loaded)
    with closing(connection):
        connection.shutdown(socket.SHUT_WR)
        assert "201" not in connection.makefile().readline()
    assert loaded.http.get("/api/contests/c/submissions").json() == []


def test_the_held_claim_of_a_host_that_has_hung_up_gets_no_lease(loaded):
    loaded.serve()
    token = loaded.run("judgehosts", "add", "host").strip()
    headers = {"Authorization": f"Bearer {token}", PROTOCOL_HEADER: str(PROTOCOL_VERSION)}

    def post(path, **options):
        body = {"sandbox": "test", "slots": 1, "languages": {"c": "1"}}
        return loaded.http.post(API_PATH + path, json=body, headers=headers, **options)

    with pytest.raises(httpx.ReadTimeout):
        post("/claim", timeout=httpx.Timeout(60, read=1))
    post("/heartbeat")
    loaded.submit("a", "a.c", RIGHT_C)
    assert not is_judging(loaded)
    assert post("/claim").status_code == 200


def test_the_log_can_be_json_with_gunicorns_lines_too(installation):
    installation.environment["DOMSERVER_LOG_FORMAT"] = "json"
    server = installation.start("domserver", "serve", stderr=subprocess.PIPE)
    wait_for(installation.is_up)
    with socket.create_connection(("127.0.0.1", installation.http.base_url.port)) as client:
        client.sendall(b"not HTTP\r\n\r\n")
        assert b"400" in client.recv(100)
    server.terminate()
    entries = list(map(json.loads, server.communicate()[1].splitlines()))
    assert ("gunicorn.error", "warning") in [(it["logger"], it["level"]) for it in entries]


def test_another_sites_page_cannot_open_the_socket(loaded):
    loaded.serve()
    with pytest.raises(websocket.WebSocketBadStatusException):
        listen(loaded, origin="http://elsewhere.example")


def test_the_server_and_the_command_line_write_at_once(loaded):
    loaded.serve()
    with ThreadPoolExecutor(10) as pool:
        commands = [pool.submit(loaded.run, "judgehosts", "add", f"host{n}") for n in range(2)]

        def submit_meanwhile(_):
            numbers = [loaded.submit_as_admin("a", "a.c", RIGHT_C)]
            while not all(command.done() for command in commands):
                numbers.append(loaded.submit_as_admin("a", "a.c", RIGHT_C))
            return numbers

        numbers = [int(it) for batch in pool.map(submit_meanwhile, range(4)) for it in batch]
    assert len({command.result() for command in commands}) == 2
    assert sorted(numbers) == list(range(1, len(numbers) + 1))


def test_a_worker_that_starts_while_the_database_is_away_does_not_end_the_server(
    tmp_path, postgres
):
    with Installation(tmp_path, postgres.new_database()) as installation:
        server = installation.start("domserver", "serve", stderr=subprocess.PIPE)
        wait_for(installation.is_up)
        [worker] = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        postgres.stop()
        try:
            os.kill(int(worker), signal.SIGKILL)
            assert any("Cannot open the database" in line for line in server.stderr)
        finally:
            postgres.start()
        wait_for(lambda: server.poll() is not None or installation.is_up())
        assert server.poll() is None


def test_workers_on_postgresql_agree_and_outlive_its_restart(tmp_path, postgres):
    with Installation(tmp_path, postgres.new_database()) as installation:
        installation.serve("--workers", 2)
        installation.run("import", write_contest(tmp_path / "c"))
        installation.add_judgehost()
        sockets = [listen(installation) for _ in range(6)]
        postgres.stop()
        try:
            assert installation.http.get("/healthz").status_code == 503
        finally:
            postgres.start()
        installation.submit("a", "a.c", RIGHT_C)
        assert installation.verdicts(1) == {"1": "AC"}
        for connection in sockets:
            with closing(connection):
                wait_for(lambda connection=connection: "results" in connection.recv())
            fresh = {"Connection": "close"}
            rows = installation.http.get("/api/contests/c/scoreboard", headers=fresh).json()["rows"]
            assert rows[0]["score"]["num_solved"] == 1

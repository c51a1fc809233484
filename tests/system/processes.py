"""The real programs, started as an admin would start them."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from tests.packages import password_of

PATIENCE_S = 90


def wait_for(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Installation:
    def __init__(self, folder, database_url="", programs=Path(sys.executable).parent):
        self.folder, self.programs = folder, programs
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self.environment = os.environ | {
            "DOMSERVER_DATA": str(folder / "data"),
            "DOMSERVER_DATABASE_URL": database_url,
            "DOMSERVER_BIND": address,
            "JUDGEHOST_DIR": str(folder / "judgehost"),
        }
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE_S)
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in reversed(self._processes):
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()

    def start(self, program, *arguments, environment=None, **options):
        process = subprocess.Popen(
            [self.programs / program, *map(str, arguments)],
            env=self.environment | (environment or {}),
            cwd=self.folder,
            text=True,
            start_new_session=True,
            **options,
        )
        self._processes.append(process)
        return process

    def run(self, *arguments, program="domserver", status=0, environment=None):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        process = self.start(program, *arguments, environment=environment, **pipes)
        output, errors = process.communicate(timeout=PATIENCE_S)
        assert process.returncode == status, errors
        assert "Traceback" not in errors, errors
        return errors if status else output

    def serve(self, *arguments):
        server = self.start("domserver", "serve", *arguments)
        wait_for(lambda: server.poll() is not None or self.is_up())
        assert server.poll() is None
        return server

    def is_up(self):
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def add_judgehost(self, name="host", sandbox="auto", slots=1):
        token = self.run("judgehosts", "add", name).removesuffix("\n")
        environment = {"JUDGEHOST_TOKEN": token, "JUDGEHOST_SANDBOX": sandbox}
        arguments = ("run", "--server", self.url, "--slots", slots)
        return self.start("judgehost", *arguments, environment=environment)

    def submit(self, problem, name, source, language="c", auth=None, contest="c", key=None, **form):
        response = self.http.post(
            f"/api/contests/{contest}/submissions",
            data={"problem": problem, "language": language, **form},
            files={"code[]": (name, source)},
            headers={"Idempotency-Key": key} if key else {},
            auth=auth or ("team1", password_of("team1")),
        )
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def submit_as_admin(self, problem, name, source):
        """For team 1, and free of its rate limit."""
        return self.submit(problem, name, source, auth=("admin", password_of("admin")), team_id="1")

    def verdicts(self, count, contest="c", patience_s=PATIENCE_S):
        """Waits until the public sees that many."""

        def enough():
            found = self.http.get(f"/api/contests/{contest}/judgements").json()
            return len(found) >= count and found

        return {it["submission_id"]: it["judgement_type_id"] for it in wait_for(enough, patience_s)}

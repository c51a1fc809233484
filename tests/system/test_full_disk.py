import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.packages import RIGHT_C, password_of, write_contest
from tests.system.processes import Installation


@pytest.fixture
def volume():
    """Outside the test's folder, which PostgreSQL's user cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]
        if refusal := subprocess.run(mount, capture_output=True, text=True).stderr:
            pytest.skip(f"a small volume cannot be mounted here: {refusal}")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(volume, but_bytes):
    with (volume / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(volume).free - but_bytes)


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def test_a_full_disk_gives_a_clear_refusal_and_no_false_acknowledgement(
    kind, volume, tmp_path, request
):
    url = "" if kind == "sqlite" else request.getfixturevalue("postgres").new_database(volume)
    with Installation(tmp_path, url) as installation:
        installation.environment["DOMSERVER_DATA"] = str(volume / "data")
        installation.run("import", write_contest(tmp_path / "c"))
        server = installation.serve()
        fill(volume, but_bytes=1 << 20)
        acknowledged, refused = [], 0
        for number in range(15):
            response = installation.http.post(
                "/api/contests/c/submissions",
                data={"problem": "a", "language": "c"},
                files={"code[]": ("a.c", f"{RIGHT_C}// {os.urandom(50_000).hex()}")},
                auth=(f"team{number % 3 + 1}", password_of(f"team{number % 3 + 1}")),
            )
            if response.status_code == 201:
                acknowledged.append(response.json()["id"])
            else:
                refused += 1
                assert response.status_code == 503 and "disk is full" in response.text
        assert acknowledged and refused
        assert installation.http.get("/contests/c/scoreboard").is_success
        assert re.search("is full|No space left", installation.run("backup", volume, status=2))
        assert not list(volume.glob("*.zip"))

        (volume / "filler").unlink()
        acknowledged.append(installation.submit("a", "a.c", RIGHT_C))
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
        installation.serve()
        stored = installation.http.get("/api/contests/c/submissions").json()
        assert [it["id"] for it in stored] == acknowledged

"""Other people's programs, as they come from PyPI, against a running server."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import yaml

from judgehost.contract import messages
from tests.domserver.site import judged
from tests.packages import RIGHT_C, password_of, write_contest, write_files, zip_folder
from tests.system.processes import PATIENCE_S, Installation

pytestmark = pytest.mark.full

CLIENTS = Path(sys.prefix) / "clients" / "bin"  # `make test-full` installs them
ADMIN = ("admin", password_of("admin"))
VERDICTS = {"1": "WA", "2": "AC", "3": "CE", "4": "TLE"}

DUMP = """
import json, sys
from domjudge_utility import Dump, DumpConfig
dump = Dump(DumpConfig(json.loads(sys.argv[1])))
dump.init_logging()
dump.dump()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("clients")) as site:
        site.run("import", write_contest(site.folder / "c"))
        host = {
            "Authorization": f"Bearer {site.run('judgehosts', 'add', 'host').strip()}",
            messages.PROTOCOL_HEADER: str(messages.PROTOCOL_VERSION),
        }
        site.serve()

        def post(path, message):
            content = msgspec.json.encode(message)
            answer = site.http.post(messages.API_PATH + path, content=content, headers=host)
            return answer.raise_for_status()

        for verdict in VERDICTS.values():
            site.submit("a", "a.c", f"{RIGHT_C}// {verdict}")
            lease = post("/claim", messages.Claim({"c": "gcc 1"})).json()["lease"]
            post(f"/leases/{lease}/report", judged(verdict))
        yield site


def run(folder, program, *arguments):
    environment = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(
        [CLIENTS / program, *arguments],
        cwd=folder,
        env=environment,
        input="\n" * 9,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def bt(server, folder, *arguments):
    login = ("--api", server.url, "--username", ADMIN[0], "--password", ADMIN[1])
    run(folder, "bt", *arguments, *login)


@pytest.fixture
def jury_folder(tmp_path):
    """A contest as BAPCtools keeps it."""
    problem = {
        "problem_format_version": "2025-09",
        "name": "Addition",
        "uuid": "8ee7605a-0bfe-d6ac-4b43-4f0e4a41a1ef",
        "limits": {"time_limit": 2.0},
    }
    files = {
        "contest.yaml": "name: Autumn\ncontest_id: autumn\nstart_time: 2040-10-01T10:00:00+02:00\n"
        "duration: 5:00:00\n",
        "problems.yaml": "- {id: sum, label: A, name: {en: Addition}, rgb: '#F00', time_limit: 2}",
        "contest.en.pdf": "%PDF-1.4 all problems",
        "sum/problem.yaml": yaml.safe_dump(problem),
        "sum/statement/problem.en.tex": "\\problemname{}\nPrint the sum $a+b$.\n",
        "sum/data/sample/1.in": "1 2\n",
        "sum/data/sample/1.ans": "3\n",
        "sum/data/secret/1.in": "2 2\n",
        "sum/data/secret/1.ans": "4\n",
        "sum/submissions/accepted/sum.c": RIGHT_C,
    }
    return write_files(tmp_path / "autumn", files)


def test_bapctools_exports_a_contest(server, jury_folder, tmp_path):
    # `bt zip` would need LaTeX.
    zip_folder(jury_folder / "sum", tmp_path / "sum.zip").rename(jury_folder / "sum/sum.zip")
    bt(server, jury_folder, "export")
    [problem] = server.http.get("/api/contests/autumn/problems", auth=ADMIN).json()
    assert (problem["id"], problem["time_limit"], problem["test_data_count"]) == ("sum", 2, 2)
    problemset = server.http.get("/api/contests/autumn/problemset", auth=ADMIN)
    assert problemset.text == "%PDF-1.4 all problems"


def test_bapctools_draws_solve_stats(server, jury_folder):
    bt(server, jury_folder, "solve_stats", "--contest-id", "c")
    stats = (jury_folder / "solve_stats/problem_stats.tex").read_text()
    assert r"\providecommand{\solvestatsA}{\printsolvestats{4}{1}{0}}" in stats


def test_bapctools_downloads_submissions(server, jury_folder):
    bt(server, jury_folder, "download_submissions", "--contest-id", "c")
    found = {it.parent.name: it.read_text() for it in jury_folder.glob("submissions/a/*/*.c")}
    folders = ("wrong_answer", "accepted", "compiler_error", "time_limit_exceeded")
    sources = (f"{RIGHT_C}// {verdict}" for verdict in VERDICTS.values())
    assert found == dict(zip(folders, sources, strict=True))


def test_domjudge_utility_dumps_a_contest(server, tmp_path):
    wanted = ("domjudge_api_clarifications", "event_feed", "runs", "images")
    made = ("ghost_dat_data", "resolver_data", "scoreboard_excel_data")
    settings = {"base_url": server.url, "userpwd": ":".join(ADMIN), "cid": "c", "saved_dir": "out"}
    settings["exported_data"] = dict.fromkeys(wanted + made, True)
    run(tmp_path, "python", "-c", DUMP, json.dumps(settings))
    out = tmp_path / "out"
    solutions = json.loads((out / "resolver.json").read_text())["solutions"]
    assert [it["verdict"] for it in solutions.values()] == ["WA", "AC", "WA"]  # without the CE
    assert len(json.loads((out / "domjudge/api/runs.1.json").read_text())) == 4
    assert (out / "domjudge/api/event-feed.ndjson").read_text().count('"judgements"') == 4
    assert "@submissions 4" in (out / "contest.dat").read_text()
    assert list(out.glob("*.xls"))

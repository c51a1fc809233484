import json
import socket

import pytest

from domserver import clock
from domserver.formats.times import format_instant
from tests.packages import write_contest


def test_import_says_what_it_did_or_what_is_wrong(installation):
    bad = write_contest(
        installation.folder / "bad", {"problems/a/.timelimit": "x", "teams.json": "["}
    )
    errors = installation.run("import", bad, status=1)
    assert "problems/a/.timelimit: seconds: expected a number" in errors
    assert "teams.json: line 1" in errors
    assert not (installation.folder / "data").exists()

    good = write_contest(installation.folder / "c", started_ago=6 * clock.HOUR)
    assert installation.run("import", good) == "Imported c: 2 problems, 3 teams, 5 accounts.\n"
    assert installation.run("import", good).startswith("Nothing changed in c")
    assert "ended" in installation.run("contests", "list")
    installation.run("contests", "thaw", "c", status=1)
    installation.run("contests", "thaw", "c", "--yes")
    assert json.loads(installation.run("contests", "list", "--json"))[0]["phase"] == "thawed"


def test_adjusting_and_exporting(installation):
    start = clock.now() - 9 * clock.HOUR
    installation.run(
        "import", write_contest(installation.folder / "c", start_time=format_instant(start))
    )
    outage = [format_instant(start + minutes * clock.MINUTE) for minutes in (10, 40)]
    installation.run("contests", "outage", "c", *outage)
    installation.run("contests", "options", "c", "scoring=points", "private=yes")
    installation.run("teams", "status", "c", "1", "disqualified")
    installation.run("teams", "window", "c", "2", "--extra-time", "0:15:00")
    installation.run("problems", "void", "c", "b")
    assert "No submission matches" in installation.run("rejudgings", "start", "c", status=1)
    installation.run("contests", "finalize", "c")
    first, second, _ = json.loads(installation.run("teams", "list", "c", "--json"))
    assert first["status"] == "disqualified"
    assert second["own_end"] == format_instant(start + 345 * clock.MINUTE)
    for extension in ("csv", "html"):
        installation.run("contests", "results", "c", f"results.{extension}")
        content = (installation.folder / f"results.{extension}").read_text()
        assert "Score" in content and "Team 2" in content
        assert "Team 1" not in content and "B time" not in content


def test_accounts_and_judgehosts(installation):
    password = installation.run("accounts", "add", "chief", "--role", "admin").strip()
    installation.serve()
    assert installation.http.get("/api/contests", auth=("chief", password)).is_success
    assert "is taken" in installation.run("accounts", "add", "Chief", "--role", "jury", status=1)
    token = installation.run("judgehosts", "add", "one").removesuffix("\n")
    assert token.isalnum()
    installation.run("judgehosts", "revoke", "one")
    assert "revoked" in installation.run("judgehosts", "list")
    refusal = installation.run(
        *("run", "--server", installation.url),
        program="judgehost",
        environment={"JUDGEHOST_TOKEN": token},
        status=2,
    )
    assert "unknown or revoked" in refusal


def test_flags_win_over_the_environment_and_that_over_the_file(installation):
    (installation.folder / "settings.yaml").write_text("data: by-file\n")
    listing = ("--config", "settings.yaml", "contests", "list")
    installation.run(*listing, environment={"DOMSERVER_DATA": ""})
    installation.run(*listing, environment={"DOMSERVER_DATA": "by-variable"})
    installation.run("--data", "by-flag", *listing)
    made = {path.parent.name for path in installation.folder.glob("*/juryroom.sqlite")}
    assert made == {"by-file", "by-variable", "by-flag"}


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"DOMSERVER_WORKERS": "2"}, "SQLite serves one worker"),
        ({"DOMSERVER_WORKERS": "many"}, "DOMSERVER_WORKERS: Expected `int`"),
        ({"DOMSERVER_BIND": "8080"}, "bind must be HOST:PORT"),
        ({"DOMSERVER_DATABASE_URL": "mysql://x"}, "database_url must be"),
        (
            {"DOMSERVER_DATABASE_URL": "postgresql://u:hush@/x?host=/nowhere"},
            "Cannot open the data",
        ),
    ],
)
def test_a_server_that_cannot_run_says_why(installation, environment, cause):
    errors = installation.run("serve", environment=environment, status=2)
    assert cause in errors
    assert "hush" not in errors


def test_a_taken_port_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "already in use" in installation.run("serve", "--bind", address, status=2)

"""Data of every released schema must open whole. contrib/store-data-set adds one."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.domserver.backups import all_rows, opened, restored, served
from tests.packages import WRONG_C

STORED = sorted(Path(__file__).parents[1].glob("stored/*.zip"))


def row_counts(file):
    with closing(sqlite3.connect(file)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            it: database.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for (it,) in tables
        }


@pytest.mark.parametrize("file", STORED, ids=lambda it: it.stem)
def test_stored_data_opens_whole_and_its_contest_goes_on(file, database_url, tmp_path, monkeypatch):
    """On SQLite as a data folder that is upgraded, and on PostgreSQL as a backup."""
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "data")
    counts = row_counts(tmp_path / "data/juryroom.sqlite")
    settings = {"data": str(tmp_path / "data")}
    if database_url:
        settings = restored(file, tmp_path / "new", database_url)
    with opened(**settings):
        assert all(len(rows) >= counts.get(table, 0) for table, rows in all_rows().items())

    with served(settings, tmp_path, monkeypatch) as site:
        site.go_to(270)
        assert site.verdicts("jury") == {"1": "WA", "2": "AC", "3": "AC", "4": "CE", "5": "AC"}
        assert site.ranking() == [(1, "1"), (2, "2"), (3, "3")]
        assert site.ranking("jury") == [(1, "2"), (2, "1"), (3, "3")]
        team = site.browser("team2")
        assert team.get("/contests/c/submissions/1/files/a.c").text == WRONG_C
        assert "Print the sum" in team.get("/contests/c/problems/a/").text
        assert "Žluťoučký kůň" in team.get("/contests/c/scoreboard").text
        if counts.get("clarifications"):
            assert "Lunch is here." in team.get("/contests/c/clarifications").text
        site.host.judge("AC")
        assert site.submit("team1", "b", "WA") == "7"
        assert list(site.verdicts("jury").items())[5:] == [("6", "AC"), ("7", "WA")]

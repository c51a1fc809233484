import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from domserver.actions.backups import back_up, restore
from domserver.errors import CannotRunError, ConflictError, RefusedError
from domserver.progress import silently
from domserver.queries.backups import last_backup_time
from domserver.storage.base import Base
from domserver.storage.models.accounts import Secret
from tests.domserver.backups import all_rows, opened, restored, served


@pytest.fixture
def backup(one_site, tmp_path):
    one_site.submit("team1", verdict="AC")
    one_site.call(back_up, tmp_path / "backup.zip", silently)
    return tmp_path / "backup.zip"


def changed(backup, statement):
    folder = backup.with_name("unpacked")
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(folder)
        names = archive.namelist()
    with closing(sqlite3.connect(folder / "juryroom.sqlite")) as database, database:
        database.execute(statement)
    with zipfile.ZipFile(backup.with_name("changed.zip"), "w") as archive:
        for name in names:
            archive.write(folder / name, name)
    return backup.with_name("changed.zip")


def test_every_row_and_file_survives_the_way_to_postgresql_and_back(one_site, postgres, tmp_path):
    site = one_site
    site.submit("team1", verdict="WA", source=b"// \xe9 \\x00\r\n")
    site.submit("team2", at=250)
    site.browser("team1").post("/contests/c/clarifications", text="Čím? \\N 🎈")
    writer = site.app.extensions["store"].writer
    writer.write(lambda tx: tx.insert_if_new(Secret, name="feed", value="old"))
    before = site.call(all_rows)
    assert site.call(last_backup_time) is None
    assert site.call(back_up, tmp_path / "1.zip", silently)[0][:2] == (1, 2)
    assert site.call(last_backup_time) == site.now
    assert (tmp_path / "1.zip").stat().st_mode & 0o077 == 0

    with opened(**restored(tmp_path / "1.zip", tmp_path / "pg", postgres.new_database())):
        back_up(tmp_path / "2.zip", silently)
    with opened(**restored(tmp_path / "2.zip", tmp_path / "back", "")):
        after = all_rows()
    assert [it.text[:8] for it in after["audit_entries"][-2:]] == ["Restored"] * 2
    del after["audit_entries"][-2:]
    before["secrets"].remove(("feed", "old"))
    assert after == before
    blobs = [
        {it.name: it.read_bytes() for it in (folder / "blobs").iterdir()}
        for folder in (site.settings.data_folder, tmp_path / "back")
    ]
    assert blobs[0] == blobs[1]


def test_a_backup_is_of_one_instant_while_teams_submit(site, tmp_path, monkeypatch):
    site.submit("team1", verdict="AC")

    def submit_between_steps(results, _total, _title):
        with ThreadPoolExecutor(1) as pool:
            for step, result in enumerate(results):
                if step % 5 == 1:
                    pool.submit(site.submit, "team2", verdict="WA").result()
                yield result

    site.call(back_up, tmp_path / "backup.zip", submit_between_steps)
    assert len(site.verdicts()) > 1
    settings = restored(tmp_path / "backup.zip", tmp_path / "new", "")
    with served(settings, tmp_path, monkeypatch) as copy:
        assert copy.verdicts() == {"1": "AC"} and copy.submit("team1") == "2"


def test_a_restore_that_fails_late_leaves_the_target_empty(backup, database_url, tmp_path):
    broken = changed(backup, "UPDATE runs SET judgement_id = 99")
    with opened(data=str(tmp_path / "new"), database_url=database_url):
        empty = all_rows()
        with pytest.raises(RefusedError, match="table runs cannot be copied"):
            restore(broken, tmp_path, silently)
        assert all_rows() == empty
        restore(backup, tmp_path, silently)
        with pytest.raises(ConflictError, match="has data already"):
            restore(backup, tmp_path, silently)


def test_a_damaged_foreign_or_newer_file_is_refused(backup, tmp_path):
    whole, bad = backup.read_bytes(), tmp_path / "bad.zip"
    with opened(data=str(tmp_path / "new")):
        empty = all_rows()
        for content in (b"", whole[:-100], whole[:999] + bytes(50) + whole[1049:]):
            bad.write_bytes(content)
            with pytest.raises(RefusedError, match="damaged, or not a backup"):
                restore(bad, tmp_path, silently)
        for name in ("contest.yaml", "juryroom.sqlite"):
            with zipfile.ZipFile(bad, "w") as archive:
                archive.writestr(name, "id: c\n" * 100)
            with pytest.raises(RefusedError, match="not a backup"):
                restore(bad, tmp_path, silently)
        newer = changed(backup, "UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(CannotRunError, match="newer Juryroom"):
            restore(newer, tmp_path, silently)
        assert all_rows() == empty


def test_a_backup_replaces_no_file_and_names_a_damaged_blob(one_site, backup, tmp_path):
    with pytest.raises(ConflictError, match="exists"):
        one_site.call(back_up, backup, silently)
    noted = one_site.now
    one_site.go_to(5)
    blob = next(one_site.settings.data_folder.glob("blobs/*"))
    blob.write_bytes(b"rotten")
    assert one_site.call(back_up, tmp_path / "later.zip", silently)[1] == [blob.name]
    assert one_site.call(last_backup_time) == noted


def test_tables_can_be_filled_one_after_another():
    """A row may refer to its own table only if the other row is older."""
    tables = Base.metadata.sorted_tables
    for place, table in enumerate(tables):
        assert all(tables.index(key.column.table) <= place for key in table.foreign_keys)

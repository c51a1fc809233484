import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import event, select, text
from sqlalchemy.exc import IntegrityError, OperationalError

from domserver.app import create_app
from domserver.errors import CannotRunError
from domserver.storage import events
from domserver.storage.base import Base, db
from domserver.storage.models.log import EventKind
from domserver.storage.models.queue import Job, Lane
from domserver.storage.models.submissions import Judgement
from domserver.storage.models.teams import Team


def writer_of(site):
    return site.app.extensions["store"].writer


def team_names(site):
    return site.call(lambda: set(db.session.scalars(select(Team.name))))


def subjects_after(site, position):
    return [change.subject for _, change in site.call(events.read_after, position)]


def add_team(name, fail=False):
    def work(tx):
        tx.session.add(Team(name=name))
        tx.session.flush()
        tx.log(EventKind.TEAM, name)
        if fail:
            raise ValueError(name)

    return work


def test_the_migrations_build_the_schema_of_the_models(empty_site):
    with writer_of(empty_site).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_newer_database_is_refused(empty_site):
    newer = text("UPDATE alembic_version SET version_num = '9999'")
    writer_of(empty_site).write(lambda tx: tx.session.execute(newer))
    with pytest.raises(CannotRunError, match="newer Juryroom"):
        create_app(empty_site.settings)


def test_foreign_keys_hold(empty_site):
    orphan = Job(submission_id=7, lane=Lane.CONTEST, queued=0)
    with pytest.raises(IntegrityError):
        writer_of(empty_site).write(lambda tx: tx.session.add(orphan))


def test_a_submission_cannot_have_two_current_judgements(site):
    site.submit("team1", verdict="AC")
    second = Judgement(
        external_id="x", submission_id=1, is_current=True, verdict="WA", started=0, ended=0
    )
    with pytest.raises(IntegrityError):
        writer_of(site).write(lambda tx: tx.session.add(second))


def test_a_failed_write_takes_its_event_with_it_and_spares_its_neighbours(empty_site):
    position = empty_site.call(events.last_id)
    with ThreadPoolExecutor(8) as pool:
        writes = {
            str(n): pool.submit(writer_of(empty_site).write, add_team(str(n), fail=n % 3 == 0))
            for n in range(90)
        }
    succeeded = {name for name, write in writes.items() if not write.exception()}
    assert succeeded == {str(n) for n in range(90) if n % 3}
    assert team_names(empty_site) == succeeded
    assert sorted(subjects_after(empty_site, position)) == sorted(succeeded)


def test_no_write_is_acknowledged_that_a_full_disk_undid(new_site):
    site = new_site()
    writer = writer_of(site)
    writer.engine.dispose()
    pages = site.call(lambda: db.session.scalar(text("PRAGMA page_count")))
    full = f"PRAGMA max_page_count = {pages + 40}"
    event.listen(writer.engine, "connect", lambda connection, _: connection.execute(full))
    names = [f"{n:04}" * 2000 for n in range(80)]
    with ThreadPoolExecutor(8) as pool:
        writes = {name: pool.submit(writer.write, add_team(name)) for name in names}
    acknowledged = {name for name, write in writes.items() if not write.exception()}
    assert 0 < len(acknowledged) < len(names)
    assert all(isinstance(it.exception(), OperationalError | None) for it in writes.values())
    assert team_names(site) == acknowledged


def test_a_reader_misses_nothing_when_a_writer_stalls_before_its_commit(new_site, postgres):
    """Without the log's lock, the second writer would show a higher id first."""
    site = new_site(database_url=postgres.new_database())
    position = site.call(events.last_id)
    numbered, may_commit = threading.Event(), threading.Event()

    def stall_first_commit(_connection):
        if not numbered.is_set():
            numbered.set()
            assert may_commit.wait(30)

    event.listen(writer_of(site).engine, "commit", stall_first_commit)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(writer_of(site).write, add_team("first"))
        assert numbered.wait(30)
        second = pool.submit(writer_of(site).write, add_team("second"))
        blocked = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
        while not second.done() and not site.call(lambda: db.session.scalar(blocked)):
            pass
        early = site.call(events.read_after, position)
        may_commit.set()
    rest = subjects_after(site, early[-1][0] if early else position)
    assert [change.subject for _, change in early] + rest == ["first", "second"]


def test_events_are_numbered_in_commit_order_not_in_starting_order(new_site, postgres):
    site = new_site(database_url=postgres.new_database())
    position = site.call(events.last_id)
    started, may_finish = threading.Event(), threading.Event()

    def slow(tx):
        add_team("started first")(tx)
        started.set()
        assert may_finish.wait(30)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(writer_of(site).write, slow)
        assert started.wait(30)
        writer_of(site).write(add_team("committed first"))
        [(position, seen)] = site.call(events.read_after, position)
        may_finish.set()
    assert [seen.subject, *subjects_after(site, position)] == ["committed first", "started first"]


def test_a_reader_that_races_many_writers_sees_each_event_once(empty_site):
    position = empty_site.call(events.last_id)
    seen = []
    with ThreadPoolExecutor(6) as pool:
        writes = [pool.submit(writer_of(empty_site).write, add_team(str(n))) for n in range(200)]
        finished = False
        while not finished:
            finished = all(write.done() for write in writes)
            for position, change in empty_site.call(events.read_after, position):  # noqa: B007, B020
                seen.append(int(change.subject))
    assert sorted(seen) == list(range(200))

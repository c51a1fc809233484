"""Installations that no server has opened, for the tests of backups."""

from contextlib import closing, contextmanager

from flask import Flask
from sqlalchemy import select, update

from domserver.actions.backups import restore
from domserver.config import Settings
from domserver.progress import silently
from domserver.runtime import call_directly
from domserver.storage.base import Base, db
from domserver.storage.models.queue import Judgehost
from domserver.storage.store import current_store, open_store
from tests.domserver.site import Site


@contextmanager
def opened(**settings):
    app = Flask("domserver")
    open_store(app, Settings(**settings), call_directly)
    with app.app_context():
        try:
            yield
        finally:
            db.session.close()
            db.engine.dispose()
            current_store().writer.engine.dispose()


def restored(file, folder, database_url):
    """Returns the settings."""
    settings = {"data": str(folder), "database_url": database_url}
    with opened(**settings):
        restore(file, folder, silently)
    return settings


def served(settings, folder, monkeypatch):
    with opened(**settings):
        renamed = update(Judgehost).values(name="earlier")  # the site adds its own
        current_store().writer.write(lambda tx: tx.session.execute(renamed))
    return closing(Site(Settings(**settings), folder, monkeypatch))


def all_rows():
    """Read through the models' types."""
    return {
        table.name: db.session.execute(select(table).order_by(*table.primary_key)).all()
        for table in Base.metadata.sorted_tables
    }

import itertools
import shutil

import pytest
from argon2 import PasswordHasher
from jinja2 import FileSystemBytecodeCache
from sqlalchemy import create_engine

from domserver.auth import hashing
from domserver.config import Settings
from domserver.runtime import call_directly
from domserver.storage.schema import migrate
from domserver.storage.writing import SqliteWriter
from tests.domserver.site import Site


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "juryroom.sqlite"
    file.touch(mode=0o600)
    migrate(SqliteWriter(create_engine(f"sqlite:///{file}"), call_directly))
    return file


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture
def new_site(tmp_path, monkeypatch, migrated_file, compiled_templates):
    """Migrating, compiling templates and hashing would be most of a test's time."""
    monkeypatch.setattr(hashing, "_hasher", PasswordHasher(1, 8, 1))
    sites = []
    numbers = itertools.count()

    def make(**settings):
        folder = tmp_path / f"site{next(numbers)}"
        if not settings.get("database_url") and not (folder / "data").exists():
            (folder / "data").mkdir(mode=0o700, parents=True)
            shutil.copy(migrated_file, folder / "data")
        sites.append(Site(Settings(data=str(folder / "data"), **settings), folder, monkeypatch))
        sites[-1].app.jinja_env.bytecode_cache = compiled_templates
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def empty_site(new_site, database_url):
    return new_site(database_url=database_url)


@pytest.fixture
def site(empty_site):
    """With the contest `c` at its start, on each database."""
    empty_site.load()
    return empty_site


@pytest.fixture
def one_site(new_site):
    """For what does not depend on the database."""
    made = new_site()
    made.load()
    return made

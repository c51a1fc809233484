import itertools

import pytest

from domserver.config import Settings
from tests.domserver.site import Site


@pytest.fixture
def new_site(tmp_path, monkeypatch):
    sites = []
    numbers = itertools.count()

    def make(**settings):
        folder = tmp_path / f"site{next(numbers)}"
        sites.append(Site(Settings(data=str(folder / "data"), **settings), folder, monkeypatch))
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

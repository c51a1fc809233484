import os
import tempfile

import pytest
from hypothesis import configuration, settings

from judgehost.contract.languages import CORE_LANGUAGES, SITE_VARIABLE
from tests.postgres import Postgres
from tests.sandboxes import pytest_collection_modifyitems  # noqa: F401

# Now, since the table is read while tests are collected.
os.environ[SITE_VARIABLE] = os.devnull

configuration.set_hypothesis_home_dir(f"{tempfile.gettempdir()}/hypothesis-{os.geteuid()}")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_settings_only():
    """A developer's settings could point the tests at a real contest."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("DOMSERVER_", "JUDGEHOST_")):
                patch.delenv(name)
        patch.setenv("JUDGEHOST_LANGUAGES", ",".join(CORE_LANGUAGES))
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    if request.param == "sqlite":
        return ""
    return request.getfixturevalue("postgres").new_database()

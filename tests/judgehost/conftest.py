from contextlib import closing
from pathlib import Path

import pytest

from judgehost.config import Settings
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.sandbox.choice import open_sandbox
from tests.sandboxes import sandbox_name  # noqa: F401

ALWAYS_ON_ISOLATE = ("test_sandbox.py", "test_separation.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The other tests of this folder are repeated on isolate by `make test-full`."""
    for item in items:
        is_repeat = "[isolate" in item.name and item.path.name not in ALWAYS_ON_ISOLATE
        if is_repeat and item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.full)


@pytest.fixture(scope="session")
def sandbox(sandbox_name):  # noqa: F811
    with closing(open_sandbox(Settings(sandbox=sandbox_name))) as opened:
        yield opened


@pytest.fixture(scope="session")
def judge(sandbox, tmp_path_factory):
    with open_folders(tmp_path_factory.mktemp("judgehost")) as folders:
        yield Judge(sandbox, folders)

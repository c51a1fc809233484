from contextlib import closing

import pytest

from judgehost.config import Settings
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.sandbox.choice import open_sandbox
from tests.sandboxes import sandbox_name  # noqa: F401


@pytest.fixture(scope="session")
def sandbox(sandbox_name):  # noqa: F811
    with closing(open_sandbox(Settings(sandbox=sandbox_name))) as opened:
        yield opened


@pytest.fixture(scope="session")
def judge(sandbox, tmp_path_factory):
    with open_folders(tmp_path_factory.mktemp("judgehost")) as folders:
        yield Judge(sandbox, folders)

"""The real sandboxes, for every test that judges."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from judgehost.sandbox.cgroups import own_cgroup

ISOLATE_1_CONFIG = Path("/usr/local/etc/isolate")
# A run costs gVisor a tenth of a second, so it gets only the tests that depend on the back end.
ON_GVISOR = re.compile(
    r"test_(containment|separation|sandbox|real_judgehost|validators)\.py"
    r"|test_byte_order_mark|test_input_and_output_are_not|test_check_runs"
    r"|test_named_files|test_a_tests_arguments|test_a_manager|test_passes_may|test_whose_fault"
    r"|test_verdicts_hold.*-5]"
)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [it for it in items if "[gvisor" not in it.name or ON_GVISOR.search(it.nodeid)]


@pytest.fixture(
    scope="session",
    params=["bubblewrap", "isolate", pytest.param("gvisor", marks=pytest.mark.full)],
)
def sandbox_name(request: pytest.FixtureRequest) -> str:
    """A value for JUDGEHOST_SANDBOX."""
    if request.param == "isolate":
        isolate = shutil.which("isolate")
        if not isolate:
            pytest.skip("isolate is not installed; `make install-isolate` installs it")
        version = subprocess.run([isolate, "--version"], capture_output=True, text=True).stdout
        if re.search(r"isolator 1\.", version):
            link_own_cgroups()
    return request.param


def link_own_cgroups() -> None:
    """Where isolate 1's cg_root is a folder of links, makes them lead to this process's cgroups."""
    config = ISOLATE_1_CONFIG.read_text() if ISOLATE_1_CONFIG.exists() else ""
    root = re.search(r"(?m)^cg_root\s*=\s*(\S+)", config)
    if not root or root[1].startswith("/sys/"):
        return
    for controller in ("memory", "cpuacct", "cpuset"):
        link, own = Path(root[1], controller), own_cgroup(controller)
        if own and link.resolve() != own:
            fresh = link.with_suffix(f".{os.getpid()}")
            fresh.symlink_to(own)
            fresh.replace(link)

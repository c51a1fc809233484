"""The programs under programs/, built for tests that start them in a box themselves."""

import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from judgehost.context import new_context
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import Limits
from judgehost.programs.building import Build

PROGRAMS = Path(__file__).parent / "programs"
PROBES = PROGRAMS / "_probes"
AMPLE = Limits(time_s=60, memory_mib=256)  # even for an emulated processor on a busy host


@contextmanager
def scratch_context(judge):
    with new_context(judge.sandbox, Path(tempfile.gettempdir()), threading.Event()) as context:
        yield context


def built(judge, source, headers=None):
    """The executable's content."""
    files = {source.name: source.read_bytes()} | (headers or {})
    with scratch_context(judge) as context:
        build = Build.of_sources(context, all_languages()["c"], files, None, AMPLE)
        return (build.executable.folder / ".main").read_bytes()

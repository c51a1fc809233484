"""Each program under programs/ gets the verdict that its folder is named after.

Those that try a wall or a limit also run as compilers and as validators. After each, none of its
processes is left, and the next submission is judged normally.
"""

import os
import re
import select
import socket
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from msgspec.structs import replace

from judgehost.contract.problem import File, Program
from judgehost.offline import read_solution
from judgehost.programs.building import CompileError, run_build
from judgehost.sandbox.interface import SandboxError
from tests.judgehost.leftovers import boxed_processes
from tests.judgehost.probes import AMPLE, PROBES, PROGRAMS, built, scratch_context
from tests.judgehost.problems import SUM_C, blob, download, judged, problem, solution

RIGHT = solution("c", {"a.c": SUM_C})
RUN_MAIN = "echo 1 2 | /box/.main"
ONE_TEST = [(b"1 2\n", b"3\n")]
LIMITS = {"TLE": {"time_s": 0.02}, "MLE": {"memory_mib": 32}, "CE": {"compilation_memory_mib": 96}}


@pytest.fixture(autouse=True)
def nothing_lingers(judge):
    yield
    assert boxed_processes(os.getpid()) == {}
    assert judged(judge, RIGHT, problem(ONE_TEST))[0] == "AC"


@pytest.mark.parametrize(
    "path", sorted(PROGRAMS.glob("[A-Z]*/[!_]*")), ids=lambda it: f"{it.parent.name}/{it.name}"
)
def test_submission(judge, path):
    expected = path.parent.name
    against = problem(**{"time_s": AMPLE.time_s} | LIMITS.get(expected, {}))
    verdict, report = judged(judge, read_solution(path, None, None), against)
    assert verdict == expected, report
    if "spins" in path.name:
        assert report.tests[-1].cpu_s > against.limits.time_s
    assert len(report.compile_output) < 100_000


def complaint_as_compiler(judge, program, time_s=AMPLE.time_s, memory_mib=AMPLE.memory_mib):
    limits = replace(AMPLE, compilation_time_s=time_s, compilation_memory_mib=memory_mib)
    with scratch_context(judge) as context:
        try:
            run_build(context, None, {".main": program}, ["/bin/sh", "-c", RUN_MAIN], limits)
        except CompileError as error:
            return f"rejected: {error}"
    return None


def complaint_as_validator(judge, program, time_s=AMPLE.time_s, memory_mib=AMPLE.memory_mib):
    script = f"#!/bin/sh\n{RUN_MAIN} && exit 42".encode()
    validator = Program("v", (File("run", blob(script)), File(".main", blob(program))), None)
    limits = {"validation_time_s": time_s, "validation_memory_mib": memory_mib}
    verdict, report = judged(judge, RIGHT, problem(validators=(validator,), **limits))
    assert verdict in ("AC", "JE"), report
    return report.reason if verdict == "JE" else None


in_each_role = pytest.mark.parametrize(
    "complaint", [complaint_as_compiler, complaint_as_validator], ids=["compiler", "validator"]
)


@in_each_role
@pytest.mark.parametrize("name", ["meets_walls.c", "leaves_state.c"])
def test_walls_hold_in_other_roles(judge, complaint, name):
    assert complaint(judge, built(judge, PROGRAMS / "AC" / name)) is None


@pytest.mark.full
@in_each_role
@pytest.mark.parametrize(
    ("name", "limits", "words"),
    [
        ("TLE/spins_in_orphan.c", {"time_s": 0.05}, "time limit|than 0.05 s"),
        ("TLE/sleeps.c", {"time_s": 0.05}, "time limit|than 0.05 s"),
        ("MLE/fills_memory_together.c", {"memory_mib": 32}, "memory"),
        ("MLE/fills_scratch.c", {"memory_mib": 32}, "memory"),
        ("OLE/floods_stderr.c", {"time_s": 0.3}, "(output|time) limit|than 0.3 s|wrote more"),
    ],
    ids=["spins", "sleeps", "memory", "scratch", "output"],
)
def test_limits_hold_in_other_roles(judge, complaint, name, limits, words):
    message = complaint(judge, built(judge, PROGRAMS / name), **limits)
    assert re.search(words, message)
    assert len(message) < 100_000


@pytest.fixture
def targets():
    """A header that names listeners and a file which any user of the host could use."""
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        (folder / "secret").write_text("secret")

        def bound(family, kind, address):
            listener = held.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            return listener

        tcp = bound(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = bound(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        unix = [bound(socket.AF_UNIX, socket.SOCK_STREAM, f"{it}{folder}/s") for it in ("", "\0")]
        for path in (folder, *folder.iterdir()):
            path.chmod(0o777)
        values = {
            "TCP_PORT": tcp.getsockname()[1],
            "UDP_PORT": udp.getsockname()[1],
            "SOCKET_PATH": f'"{folder}/s"',
            "SECRET_PATH": f'"{folder}/secret"',
            "JUDGEHOST_PID": os.getpid(),
        }
        yield "".join(f"#define {name} {value}\n" for name, value in values.items()).encode()
        assert select.select([tcp, udp, *unix], [], [], 0)[0] == []


def test_nothing_of_the_host_is_within_reach(judge, targets):
    files = {"a.c": (PROBES / "reaches_out.c").read_bytes(), "targets.h": targets}
    verdict, report = judged(judge, solution("c", files), problem(time_s=AMPLE.time_s))
    assert verdict == "AC", report
    program = built(judge, PROBES / "reaches_out.c", {"targets.h": targets})
    assert complaint_as_compiler(judge, program) is None
    assert complaint_as_validator(judge, program) is None


def test_compiler_cannot_include_an_answer(judge):
    against = problem([(b"1 2\n", b"the_answer\n")])
    path = judge.blobs.path(against.tests[0].answer, download)
    verdict, report = judged(judge, solution("c", {"a.c": b'#include "%s"' % bytes(path)}), against)
    assert (verdict, "No such file" in report.compile_output) == ("CE", True)
    assert "the_answer" not in report.compile_output


def test_answers_are_nowhere_in_a_submissions_box(judge):
    word = uuid.uuid4().hex.encode()
    # The validator's box holds the answer meanwhile. It rejects any find but the planted one.
    script = b'#!/bin/sh\n[ "$(cat)" = /tmp/planted ] && exit 42; exit 43'
    validator = Program("v", (File("run", blob(script)),), None)
    against = problem([(word[::-1], word)] * 2, (validator,), time_s=AMPLE.time_s)
    verdict, report = judged(judge, read_solution(PROBES / "searches.c", None, None), against)
    assert verdict == "AC", report


def test_links_and_special_files_that_a_build_leaves_are_not_followed(judge, tmp_path):
    (tmp_path / "secret").write_text("secret")
    script = f"mkfifo pipe; echo kept > plain; ln -s {tmp_path}/secret link"
    with scratch_context(judge) as context:
        # The archiver follows a link inside the box, where this one leads nowhere.
        with pytest.raises((SandboxError, CompileError), match="link"):
            run_build(context, None, {}, ["/bin/sh", "-c", script], AMPLE)
        folder, _ = run_build(context, None, {}, ["/bin/sh", "-c", script + "; rm link"], AMPLE)
        assert {it.name: it.read_text() for it in folder.iterdir()} == {"plain": "kept\n"}


def test_memory_that_a_program_has_freed_is_its_to_use_again(judge):
    source = (
        b"""#include <string.h>
    #include <sys/mman.h>
    #define main add
    %s
    #undef main
    int main(void) {
        for (int round = 0, size = 56 << 20; round < 8; round++)
            munmap(memset(mmap(0, size, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size), size);
        add();
    }"""
        % SUM_C
    )
    against = problem(ONE_TEST, time_s=AMPLE.time_s, memory_mib=64)
    verdict, report = judged(judge, solution("c", {"a.c": source}), against)
    assert verdict == "AC", report
    assert report.tests[0].memory_kib > 48 << 10

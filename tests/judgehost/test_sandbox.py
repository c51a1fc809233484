import os
import socket
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from judgehost.config import Settings
from judgehost.sandbox.capture import NO_INPUT, CancelledError, Sink, capture
from judgehost.sandbox.choice import open_sandbox
from judgehost.sandbox.interface import ENVIRONMENT, RunLimits, SandboxError, Streams, View

LIMITS = RunLimits(cpu_s=10, wall_s=20, memory_mib=128, file_mib=1)


def output_of(box, *command, cancelled=None):
    output = Sink(10_000)
    capture(
        box,
        command,
        LIMITS,
        stdout=output,
        stderr=output,
        output_bytes=10_000,
        cancelled=cancelled or threading.Event(),
    )
    return output.head.decode()


def test_two_boxes_talk_through_pipes_as_different_users(sandbox, tmp_path):
    with ExitStack() as held, (tmp_path / "log").open("wb") as log:
        there, back = os.pipe(), os.pipe()
        for fd in (*there, *back):
            held.callback(os.close, fd)
        runs = [
            held.enter_context(sandbox.box(View({}))).start(
                ["/bin/sh", "-c", script], LIMITS, Streams(stdin, stdout, log.fileno())
            )
            for script, stdin, stdout in (
                ("id -u; read both; echo $both >&2", back[0], there[1]),
                ("read other; echo $other $(id -u)", there[0], back[1]),
            )
        ]
        assert [run.wait().status for run in runs] == [0, 0]
    assert len(set((tmp_path / "log").read_text().split()) - {"0"}) == 2


def test_judgehosts_on_one_machine_have_different_users(sandbox, sandbox_name):
    with (
        closing(open_sandbox(Settings(sandbox=sandbox_name))) as other,
        sandbox.box(View({})) as first,
        other.box(View({})) as second,
    ):
        users = [{output_of(box, "/usr/bin/id") for _ in range(5)} for box in (first, second)]
    assert users[0].isdisjoint(users[1])


def test_a_large_stack_never_takes_the_place_of_other_memory(sandbox):
    # The layout is random, and at this size one in six has something where the stack would go.
    limits = LIMITS._replace(memory_mib=200_000)
    with sandbox.box(View({})) as box, Path(os.devnull).open("r+b") as null:
        streams = Streams(*[null.fileno()] * 3)
        command = ["/bin/sh", "-c", "/bin/true; exit 0"]
        assert {box.start(command, limits, streams).wait().status for _ in range(30)} == {0}


def test_environment_is_clean(sandbox, monkeypatch):
    monkeypatch.setenv("JUDGEHOST_TOKEN", "secret")
    with sandbox.box(View({})) as box:
        names = {line.partition("=")[0] for line in output_of(box, "/usr/bin/env").splitlines()}
    assert names - {"LIBC_FATAL_STDERR_"} == set(ENVIRONMENT)


def test_hosts_loopback_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener, sandbox.box(View({})) as box:
        script = f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]} || echo unreachable"
        assert "unreachable" in output_of(box, "/bin/bash", "-c", script)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_box_works_after_a_cancelled_run(sandbox):
    cancelled = threading.Event()
    cancelled.set()
    with sandbox.box(View({})) as box:
        with pytest.raises(CancelledError):
            output_of(box, "/bin/sleep", "600", cancelled=cancelled)
        assert output_of(box, "/bin/echo", "next") == "next\n"


def test_failure_to_build_the_box_is_no_outcome(sandbox, tmp_path):
    with pytest.raises(SandboxError), sandbox.box(View({"/box": tmp_path / "missing"})) as box:
        output_of(box, "/bin/true")


def test_killed_launcher_is_no_outcome_and_is_replaced():
    with closing(open_sandbox(Settings(sandbox="bubblewrap"))) as sandbox:
        with sandbox.box(View({})) as box, NO_INPUT.open("r+b") as nothing:
            run = box.start(["/bin/sleep", "600"], LIMITS, Streams(*[nothing.fileno()] * 3))
            run._process.kill()
            with pytest.raises(SandboxError):
                run.wait()
        with sandbox.box(View({})) as box:
            assert output_of(box, "/bin/echo", "next") == "next\n"


def test_with_no_sandbox_each_failure_is_explained(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(
        SandboxError, match=r"(?s)isolate: .*install-isolate.*bubblewrap: it is not"
    ):
        open_sandbox(Settings())

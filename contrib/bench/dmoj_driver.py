"""Runs in DMOJ's environment, and drives its judge with no server or network.

`judge CONFIG` answers each JSON line of standard input with one that lists the tests' results.
`check CHECKER ANSWER OUTPUT` prints the seconds that one of its checkers takes.
"""

import importlib
import json
import os
import sys
import threading
import time
from pathlib import Path


def judge(config):
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    sys.argv[1:] = ["--config", config, "--skip-self-test", "--only-executors=C,CPP17,JAVA,PYPY3"]
    importlib.import_module("dmoj.judgeenv").load_env(cli=True)
    importlib.import_module("dmoj.executors").load_executors()
    importlib.import_module("dmoj.contrib").load_contrib_modules()
    from dmoj.cli import LocalPacketManager
    from dmoj.cptbox.filesystem_policies import RecursiveDir
    from dmoj.executors.JAVA import Executor as Java
    from dmoj.judge import Judge, Submission

    # Debian keeps the JDK's settings in /etc, where DMOJ does not expect them.
    Java.fs = Java.compiler_read_fs = [RecursiveDir(str(it)) for it in Path("/etc").glob("java-*")]

    results, answered = [], threading.Event()

    def answer(*failures):
        if not answered.is_set():
            answered.set()
            print(json.dumps([*results, *map(str, failures)]), file=replies)

    packets = LocalPacketManager(None)
    packets.test_case_status_packet = lambda _, it: results.append(it.readable_codes()[0])
    packets.grading_end_packet = answer
    packets.compile_error_packet = packets.internal_error_packet = answer
    grader = Judge(packets)
    for number, line in enumerate(sys.stdin):
        results.clear()
        answered.clear()
        submission = Submission(id=number, short_circuit=True, meta={}, **json.loads(line))
        grader.begin_grading(submission, report=str, blocking=True)
        answer("no verdict")


def check(name, answer, output):
    checker = importlib.import_module(f"dmoj.checkers.{name}")
    started = time.perf_counter()
    if not checker.check(Path(output).read_bytes(), Path(answer).read_bytes()):
        sys.exit("DMOJ rejects the output")
    print(time.perf_counter() - started)


if __name__ == "__main__":
    {"judge": judge, "check": check}[sys.argv[1]](*sys.argv[2:])

"""A small problem, held in memory: print the sum of two integers."""

import threading

from judgehost.contract import problem as model
from judgehost.contract.grading import grade
from judgehost.contract.messages import Failed, Solution, SourceFile

BLOBS: dict[str, bytes] = {}
SUM_PY = b"print(sum(map(int, input().split())))\n"
SUM_C = b'#include <stdio.h>\nint main(){int a,b;scanf("%d%d",&a,&b);printf("%d\\n",a+b);}\n'


def blob(content: bytes) -> model.Blob:
    made = model.Blob.of_bytes(content)
    BLOBS[made.sha256] = content
    return made


def download(wanted, file):
    file.write(BLOBS[wanted.sha256])


def problem(tests=((b"1 2\n", b"3\n"), (b"20 22\n", b"42\n")), validators=(), args=(), **limits):
    return model.Problem(
        name="Sum",
        limits=model.Limits(**{"time_s": 5, "memory_mib": 256, "output_mib": 1} | limits),
        tests=tuple(
            model.TestCase(f"secret/{number}", blob(given), blob(answer), args)
            for number, (given, answer) in enumerate(tests, 1)
        ),
        validators=validators,
    )


def solution(language, files, entry_point=None):
    return Solution(language, tuple(SourceFile(*item) for item in files.items()), entry_point)


def judged(judge, submitted, against=None):
    """The verdict, or "JE", and the report."""
    against = against or problem()
    report = judge.judge(against, submitted, download, threading.Event())
    return "JE" if isinstance(report, Failed) else grade(against, report).verdict, report


def program(language, convention="icpc", **files):
    parts = (model.File(name.replace("_", "."), blob(it)) for name, it in files.items())
    return model.Program("v", tuple(parts), language, convention)


def script(text, convention="icpc"):
    return program(None, convention, run=b"#!/bin/sh\n" + text)


def in_c(body):
    headers = "".join(f"#include <{it}.h>\n" for it in ("stdio", "stdlib", "time", "unistd"))
    source = f"{headers}int main(int argc, char **argv) {{ int a, b; {body} }}"
    return solution("c", {"a.c": source.encode()})

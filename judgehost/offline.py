"""`judgehost judge`: solutions from files, against a package, with no server."""

import json
import shutil
import threading
from pathlib import Path
from typing import BinaryIO

from judgehost.contract.grading import grade
from judgehost.contract.languages import SOURCE_NAME, guess_language
from judgehost.contract.messages import Failed, Judged, Solution, SourceFile
from judgehost.contract.packages import ProblemPackage
from judgehost.contract.problem import Blob, Problem
from judgehost.contract.verdicts import Verdict
from judgehost.judge import Judge


class SourceError(Exception):
    pass


def read_solution(source: Path, language_id: str | None, entry_point: str | None) -> Solution:
    """`source` is a file, or a folder of files."""
    if source.is_dir():
        paths = {path.relative_to(source): path for path in sorted(source.rglob("*"))}
        files = [
            SourceFile(str(name), path.read_bytes())
            for name, path in paths.items()
            if path.is_file() and not any(part.startswith(".") for part in name.parts)
        ]
    else:
        name = source.name if SOURCE_NAME.fullmatch(source.name) else f"main{source.suffix}"
        files = [SourceFile(name, source.read_bytes())]
    if not files:
        raise SourceError(f"{source} has no files")
    if not language_id:
        language = guess_language(file.name for file in files)
        if not language:
            raise SourceError(f"Cannot tell the language of {source}. Name it with --language.")
        language_id = language.id
    return Solution(language_id, tuple(files), entry_point)


def judge_offline(
    judge: Judge, package: ProblemPackage, solution: Solution, cancelled: threading.Event
) -> Judged | Failed:
    def copy(blob: Blob, file: BinaryIO) -> None:
        with package.paths[blob.sha256].open("rb") as original:
            shutil.copyfileobj(original, file)

    return judge.judge(package.problem, solution, copy, cancelled)


def as_json(source: str, problem: Problem, report: Judged | Failed) -> str:
    line: dict[str, object] = {"source": source, "verdict": Verdict.JE, "score": None}
    line |= {"compile_output": "", "tests": []}
    if isinstance(report, Failed):
        return json.dumps(line | {"error": report.reason})
    fields = ("name", "verdict", "cpu_s", "wall_s", "memory_kib", "message")
    found = {
        "verdict": grade(problem, report).verdict,
        "compile_output": report.compile_output,
        "tests": [{field: getattr(test, field) for field in fields} for test in report.tests],
    }
    return json.dumps(line | found)


def as_text(source: str, problem: Problem, report: Judged | Failed) -> str:
    if isinstance(report, Failed):
        return _paragraph(f"{source}: JE ({Verdict.JE.full_name})", report.reason)
    verdict = grade(problem, report).verdict
    headline = f"{source}: {verdict} ({verdict.full_name})"
    if not report.compiled:
        return _paragraph(headline, report.compile_output)
    last = report.tests[-1]
    where = f"all {len(report.tests)} tests" if verdict is Verdict.AC else f"test {last.name}"
    cpu_s = max(test.cpu_s for test in report.tests)
    memory_mib = max(test.memory_kib for test in report.tests) / 1024
    usage = f"at most {cpu_s:.3f} s of {problem.limits.time_s:g} s and {memory_mib:.1f} MiB"
    return _paragraph(f"{headline} on {where}; {usage}", last.message, last.error_output)


def _paragraph(headline: str, *details: str) -> str:
    """A program's output must not reach the terminal with its control characters."""
    lines = [line.expandtabs() for detail in details for line in detail.splitlines()]
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    return "\n    ".join([headline, *shown])

"""`judgehost judge`: solutions from files, against a package, with no server."""

import json
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from judgehost.cache import Download
from judgehost.config import Settings
from judgehost.contract.faults import PackageError
from judgehost.contract.grading import grade, max_score
from judgehost.contract.group_scores import counted_tests
from judgehost.contract.languages import SOURCE_NAME, guess_language
from judgehost.contract.messages import Failed, Judged, Solution, SourceFile
from judgehost.contract.packages import ProblemPackage
from judgehost.contract.problem import Blob, Problem
from judgehost.contract.verdicts import Verdict
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.sandbox.choice import open_sandbox
from judgehost.slots import open_slots
from judgehost.verify.verifier import (
    NO_TIME_LIMIT,
    time_limit_from,
    time_solutions,
    with_time_limit,
)
from judgehost.verify.workbench import Options, open_workbench


class SourceError(Exception):
    pass


def read_solution(
    source: Path, language_id: str | None, entry_point: str | None, libraries: tuple[str, ...] = ()
) -> Solution:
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
        language = guess_language({file.name: file.content for file in files})
        if not language:
            raise SourceError(f"Cannot tell the language of {source}. Name it with --language.")
        language_id = language.id
    return Solution(language_id, tuple(files), entry_point, libraries)


@contextmanager
def open_offline_judge(settings: Settings) -> Iterator[Judge]:
    with (
        open_slots(settings.slots) as cores,
        open_folders(Path(settings.dir)) as folders,
        closing(open_sandbox(settings)) as sandbox,
    ):
        print(f"Judging in {sandbox.name}", file=sys.stderr)
        # The package is at hand, so its tests need not stay in the cache.
        yield Judge(sandbox, folders._replace(blobs=folders.work), cores)


def download_from(package: ProblemPackage) -> Download:
    def copy(blob: Blob, file: BinaryIO) -> None:
        with package.paths[blob.sha256].open("rb") as original:
            shutil.copyfileobj(original, file)

    return copy


def with_a_time_limit(judge: Judge, package: ProblemPackage, cancelled: threading.Event) -> Problem:
    """Derives one from the jury's solutions if the package has none."""
    problem, checks = package.problem, package.checks
    if not problem.time_limit_is_missing:
        return problem
    options = Options(workers=len(judge.slots.cores))
    with open_workbench(judge, download_from(package), cancelled, options) as bench:
        time_s = time_limit_from(problem, checks, time_solutions(bench, problem, checks))
    if time_s is None:
        raise PackageError([f"{NO_TIME_LIMIT}. Give one with --time-limit."])
    print(f"Derived a time limit of {time_s:g} s. --time-limit saves this step.", file=sys.stderr)
    return with_time_limit(problem, time_s)


def as_json(source: str, problem: Problem, report: Judged | Failed) -> str:
    line: dict[str, object] = {"source": source, "verdict": Verdict.JE, "score": None}
    line |= {"compile_output": "", "tests": []}
    if isinstance(report, Failed):
        return json.dumps(line | {"error": report.reason})
    fields = ("name", "verdict", "cpu_s", "wall_s", "memory_kib", "message")
    graded = grade(problem, report)
    found = {
        "verdict": graded.verdict,
        "score": None if graded.score is None else float(graded.score),
        "compile_output": report.compile_output,
        "tests": [{field: getattr(test, field) for field in fields} for test in report.tests],
    }
    return json.dumps(line | found)


def as_text(source: str, problem: Problem, language: str, report: Judged | Failed) -> str:
    if isinstance(report, Failed):
        return paragraph(f"{source}: JE ({Verdict.JE.full_name})", report.reason)
    graded = grade(problem, report)
    headline = f"{source}: {graded.verdict} ({graded.verdict.full_name})"
    if not report.compiled:
        return paragraph(headline, report.compile_output)
    counted = {test.name for test in counted_tests(problem)}
    failures = (it for it in report.tests if it.verdict is not Verdict.AC and it.name in counted)
    failed = next(failures, None)
    headline += f" on test {failed.name}" if failed else f" on all {len(report.tests)} tests"
    if graded.score is not None:
        best = max_score(problem)
        headline += f"; score {graded.score:f}" + ("" if best is None else f" of {best:f}")
    if not problem.output_only:
        cpu_s = max(test.cpu_s for test in report.tests)
        memory_mib = max(test.memory_kib for test in report.tests) / 1024
        limit_s = problem.limits_for(language).time_s
        headline += f"; at most {cpu_s:.3f} s of {limit_s:g} s and {memory_mib:.1f} MiB"
    return paragraph(headline, *((failed.message, failed.error_output) if failed else ()))


def paragraph(headline: str, *details: str) -> str:
    """A program's output must not reach the terminal with its control characters."""
    lines = [headline, *(line.expandtabs() for detail in details for line in detail.splitlines())]
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    return "\n    ".join(shown)

"""How much a team learns beyond the verdict. No other module decides this."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from domserver.options import Options
from judgehost.contract.messages import SourceFile
from judgehost.contract.problem import Problem
from judgehost.contract.runs import has_hidden_code

_MAX_LINES_BESIDE_SECRETS = 20
# With these a program has the compiler read a file, and can then make an error of its content.
_READS_FILES = re.compile(
    rb"embed|incbin|\.include|include(_str|_bytes|!)|staticRead|slurp|import\s*\(|TemplateHaskell"
)


class Feedback(NamedTuple):
    test_number: bool = False
    subtasks: bool = False
    failing_test: bool = False  # with times, memory and what the program printed

    def counts_tests(self, problem: Problem) -> bool:
        """Where progress stops is the failing test, and in a scored problem more than that."""
        return self.failing_test or (self.test_number and not problem.scoring)


_LEVELS = {
    "verdict": Feedback(),
    "test_number": Feedback(test_number=True),
    "subtasks": Feedback(subtasks=True),
    "failing_test": Feedback(test_number=True, subtasks=True, failing_test=True),
}


def contest_feedback(options: Options) -> Feedback:
    return _LEVELS[options.feedback or ("subtasks" if options.scoring == "ioi" else "verdict")]


def practice_feedback(level: str | None, options: Options) -> Feedback:
    return _LEVELS[level or ("subtasks" if options.scoring == "ioi" else "test_number")]


def may_show_output(problem: Problem, language: str) -> bool:
    """A program can print the jury's code that lies beside it."""
    return not has_hidden_code(problem, language)


def own_compile_output(
    output: str, problem: Problem, language: str, files: Sequence[SourceFile]
) -> str:
    """A compiler quotes the lines that it complains of, and the jury's may be secret."""
    included = problem.included_for(language)
    if not included or not has_hidden_code(problem, language):
        return output
    replaced = {file.name for file in included.files}
    names = [re.escape(file.name) for file in files if file.name not in replaced]
    if included.submission_stem:
        names.append(rf"{re.escape(included.submission_stem)}\.[\w+]+")
    place = re.compile(rf"(?:\./)?({'|'.join(names) or '(?!)'}):")
    own = [
        (line, found[1])
        for line in output.splitlines()
        if (found := place.match(line)) and found[1] not in replaced
    ]
    sources = re.sub(rb"\\\s*\n", b"", b"\n".join(file.content for file in files))
    if _READS_FILES.search(sources):
        own = []
    lines = [line for line, _ in own[:_MAX_LINES_BESIDE_SECRETS]]
    if len(lines) < len(output.splitlines()):
        lines.append("[Messages that could quote the jury's code are left out.]")
    return "\n".join(lines)

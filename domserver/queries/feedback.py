"""How much a team learns beyond the verdict. No other module decides this."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from domserver.options import Options
from judgehost.contract.messages import SourceFile
from judgehost.contract.problem import Problem
from judgehost.contract.runs import has_hidden_code

_WITHHELD = "[The compiler's own words are left out: they could quote the jury's code.]"
_NO_ERROR = re.compile(r"(?i)\b(warning|note|hint)\b[^:]{0,20}:|included from|required from")
# All that is said of an error beside secret code. The first whose pattern fits is taken.
_FAULTS = {
    "undefined reference": "a function that is called is defined nowhere",
    "multiple definition|redefinition|already defined": "something is defined twice",
    "No such file": "an included file does not exist",
    "not declared|undeclared|cannot find|undefined|unknown type|not name a type": "unknown name",
    "no matching|too (few|many) arguments|cannot be applied": "the arguments do not fit",
    "conflicting types|conversion|cannot convert|incompatible|mismatched": "the types do not fit",
    "expected|[Ss]yntax": "syntax error",
}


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
    """Beside secret code, only the first error's line and kind, in words of our own.

    No filter makes the compiler's text safe: a program can have it say any macro, name or file.
    """
    included = problem.included_for(language)
    if not output or not included or not has_hidden_code(problem, language):
        return output
    replaced = {file.name for file in included.files}
    own = {re.escape(file.name): file for file in files if file.name not in replaced}
    if included.submission_stem and len(files) == 1:
        own[rf"{re.escape(included.submission_stem)}\.[\w+]+"] = files[0]
    errors = [line for line in output.splitlines() if not _NO_ERROR.search(line)]
    for line in errors:
        if place := _place_in(line, own):
            return f"{place}: {_fault_in(line) or 'error'}\n{_WITHHELD}"
    fault = _fault_in("\n".join(errors))
    return f"{fault}\n{_WITHHELD}" if fault else _WITHHELD


def _place_in(message: str, files: Mapping[str, SourceFile]) -> str | None:
    """`files` are by a pattern of their name. With `#line`, a compiler says any number."""
    for name, file in files.items():
        found = re.search(rf'(?<![\w.])(?:{name})(?::|\(|", line )([0-9]{{1,9}})', message)
        if found and int(found[1]) <= file.content.count(b"\n") + 1:
            return f"{file.name}:{int(found[1])}"
    return None


def _fault_in(message: str) -> str | None:
    return next((words for it, words in _FAULTS.items() if re.search(it, message)), None)

"""Rules on an output, by the problem's validators or its comparison."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from judgehost import porter
from judgehost.cache import Fetch
from judgehost.checkers.default import find_difference
from judgehost.checkers.jury import JuryBox, JuryProgram, open_jury_box
from judgehost.checkers.plain import exact_difference, white_difference
from judgehost.checkers.rulings import Ruling, read_ruling
from judgehost.context import Context
from judgehost.contract.messages import Difference
from judgehost.contract.problem import Problem, TestCase
from judgehost.contract.validator_flags import ValidatorFlags, parse_validator_flags
from judgehost.contract.verdicts import Verdict


class Pass(NamedTuple):
    """What one run of the submission on a test starts from."""

    test: TestCase
    input: Path
    feedback: Mapping[str, bytes] = MappingProxyType({})  # what the validator left before


def show_test(box: JuryBox, given: Pass, fetch: Fetch) -> tuple[str, str, list[str]]:
    """Begins a run. Returns the paths of input and answer in the box, and the porter's options."""
    box.porter.clear()
    return (
        box.porter.show(given.input, "input"),
        box.porter.show(fetch(given.test.answer), "answer"),
        box.porter.show_feedback(given.feedback) if given.feedback else [],
    )


class OutputChecker:
    def __init__(self, problem: Problem, validators: Sequence[JuryBox], fetch: Fetch) -> None:
        self._problem = problem
        self._validators = validators
        self._fetch = fetch

    def check(self, given: Pass, output: Path) -> Ruling:
        if not self._validators:
            return self._compare(given.test, output)
        for validator in self._validators:
            ruling = self._ask(validator, given, output)
            if ruling.verdict is not Verdict.AC:
                return ruling._replace(difference=self._first_other_token(given.test, output))
        return ruling

    def _compare(self, test: TestCase, output: Path) -> Ruling:
        with self._fetch(test.answer).open("rb") as expected, output.open("rb") as found:
            if self._problem.comparison == "exact":
                wrong = exact_difference(expected, found)
            elif self._problem.comparison == "white-diff":
                wrong = white_difference(expected, found)
            else:
                wrong = find_difference(expected, found, parse_validator_flags(test.validator_args))
            if wrong is None:
                return Ruling(Verdict.AC)
            return Ruling(Verdict.WA, wrong.message, difference=wrong.quoted(expected, found))

    def _first_other_token(self, test: TestCase, output: Path) -> Difference | None:
        if self._problem.interactor:  # then the output is not the submission's
            return None
        with self._fetch(test.answer).open("rb") as expected, output.open("rb") as found:
            wrong = find_difference(expected, found, ValidatorFlags(case_sensitive=True))
            return wrong and wrong.quoted(expected, found)

    def _ask(self, box: JuryBox, given: Pass, output: Path) -> Ruling:
        test_input, answer, options = show_test(box, given, self._fetch)
        convention = box.program.source.convention
        if convention == "icpc":
            arguments = [test_input, answer, porter.FEEDBACK, *given.test.validator_args]
            reply = box.run(arguments, output, options)
        elif convention == "testlib":
            reply = box.run([test_input, box.porter.show(output, "output"), answer])
        else:
            reply = box.run([test_input, answer, box.porter.show(output, "output")])
        return read_ruling(convention, reply, self._problem)


@contextmanager
def open_output_checker(
    context: Context,
    problem: Problem,
    validators: Sequence[JuryProgram],
    fetch: Fetch,
    submission: Path | None = None,
) -> Iterator[OutputChecker]:
    with ExitStack() as held:
        boxes = [open_jury_box(context, it, problem.limits, submission) for it in validators]
        yield OutputChecker(problem, list(map(held.enter_context, boxes)), fetch)

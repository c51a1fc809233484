"""Which tests a jury solution must run before its expectations are decided."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from judgehost.contract.checks import Expectation
from judgehost.contract.expectations import Inquiry, tests_concerned
from judgehost.contract.messages import TestResult
from judgehost.contract.plan import Plan, run_of
from judgehost.contract.problem import Problem, TestCase

Known = dict[TestCase, TestResult]  # by `run_of`


class _Walk:
    """Takes one expectation through its tests, in order."""

    def __init__(self, problem: Problem, expectation: Expectation) -> None:
        self.tests = [(test, run_of(test)) for test in tests_concerned(problem, expectation)]
        self.done = 0
        self._inquiry = Inquiry(expectation)

    def advance(self, known: Known) -> None:
        while self.done < len(self.tests):
            if not self._inquiry.is_open:
                del self.tests[self.done :]
            elif result := known.get(self.tests[self.done][1]):
                self._inquiry.note(result)
                self.done += 1
            else:
                return


class Checklist:
    """A schedule. Its results are the same however many tests ran ahead.

    `known` holds results to start from, and gets the new ones. `plan`, if given, is completed too.
    """

    def __init__(
        self, problem: Problem, expectations: Sequence[Expectation], plan: Plan | None, known: Known
    ) -> None:
        self._tests = {test.name: test for test in problem.tests}
        self._plan = plan
        self._known = known
        self._walks = [_Walk(problem, expectation) for expectation in expectations]
        self._first = {run_of(test): test for test in reversed(problem.tests)}
        for run, result in list(known.items()):
            self.record(replace(result, name=self._first[run].name))
        self._advance()

    def wanted(self) -> Iterator[TestCase]:
        graded = map(run_of, self._plan.wanted() if self._plan else ())
        expected = (run for walk in self._walks for _, run in walk.tests[walk.done :])
        yielded = set()
        for run in chain(graded, expected):
            if run not in yielded and run not in self._known:
                yielded.add(run)
                yield self._first[run]

    def is_wanted(self, test: TestCase) -> bool:
        return test in self.wanted()

    def record(self, result: TestResult) -> None:
        self._known.setdefault(run_of(self._tests[result.name]), result)
        if self._plan:
            self._plan.record(result)
        self._advance()

    def results(self) -> tuple[TestResult, ...]:
        """In test order."""
        names = {result.name for result in self._plan.results()} if self._plan else set()
        names.update(test.name for walk in self._walks for test, _ in walk.tests[: walk.done])
        tests = (test for name, test in self._tests.items() if name in names)
        return tuple(replace(self._known[run_of(test)], name=test.name) for test in tests)

    def _advance(self) -> None:
        for walk in self._walks:
            walk.advance(self._known)

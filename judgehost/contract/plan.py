"""Which tests to run, one at a time or several at once."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from judgehost.contract.group_scores import Evaluation, RunGrader
from judgehost.contract.messages import GroupResult, TestResult
from judgehost.contract.problem import Group, Problem, TestCase
from judgehost.contract.pruning import Pruning
from judgehost.contract.verdicts import Verdict


def run_of(test: TestCase) -> TestCase:
    """The same for tests that one run answers."""
    return replace(test, name="", points=None)


class Plan:
    """Run what `wanted` yields and `record` it, in any order, until it yields nothing.

    Tests that differ only in name and worth run once, as the first of them. It is lazy only if
    `problem.lazy` is too. Threads must share a plan under a lock.
    """

    def __init__(self, problem: Problem, lazy: bool = True) -> None:
        self._problem, self._tests = problem, problem.tests
        self._is_lazy = lazy and problem.lazy
        alike: dict[TestCase, list[int]] = {}
        self._alike: dict[str, list[int]] = {}  # the positions that a test's run answers
        for position, test in enumerate(self._tests):
            self._alike[test.name] = alike.setdefault(run_of(test), [])
            self._alike[test.name].append(position)
        self._recorded: dict[int, TestResult] = {}  # by the first position of those alike
        # Sequential judging is replayed up to the first test that it needs and has no result of.
        # That alone decides the results. Failures further on only save work.
        self._frontier = 0
        self._results: list[TestResult] = []
        self._sequential, self._ahead = Pruning(problem), Pruning(problem)
        self._skips: dict[int, int] = {}
        self._advance()

    def wanted(self) -> Iterator[TestCase]:
        """The tests without a result that can still change the grade, the most urgent first."""
        yielded = set()
        position = self._frontier
        while position < len(self._tests):
            if (first := self._first_alike(position)) not in yielded:
                yielded.add(first)
                yield self._tests[first]
            position = self._next_open(max(position + 1, self._frontier))

    def is_wanted(self, test: TestCase) -> bool:
        alike = self._alike[test.name]
        if alike[0] in self._recorded:
            return False
        return any(map(self._is_open, alike[bisect_left(alike, self._frontier) :]))

    def record(self, result: TestResult) -> None:
        """Of two results for one test, the first stands."""
        alike = self._alike[result.name]
        if alike[0] in self._recorded:
            return
        self._recorded[alike[0]] = result
        if result.verdict is not Verdict.AC:
            for position in alike:
                self._ahead.fail(position)
        self._advance()

    def results(self) -> tuple[TestResult, ...]:
        """In test order: what judging one test at a time would have given so far."""
        return tuple(self._results)

    def group_results(self, run_grader: RunGrader) -> tuple[GroupResult, ...]:
        """For `Judged.groups`, once nothing is wanted. Asks about custom groups, inmost first."""
        answers: list[GroupResult] = []

        def ask(group: Group, members: Sequence[tuple[Verdict, Decimal]]) -> GroupResult | None:
            if answer := run_grader(group, members):
                answers.append(answer)
            return answer

        if scoring := self._problem.scoring:
            results = {result.name: result for result in self._results}
            Evaluation(self._problem, results, ask).of_group(scoring.root)
        return tuple(answers)

    def _advance(self) -> None:
        while self._frontier < len(self._tests):
            if not self._is_lazy or self._sequential.needs(self._frontier):
                result = self._recorded.get(self._first_alike(self._frontier))
                if result is None:
                    return
                self._results.append(replace(result, name=self._tests[self._frontier].name))
                if result.verdict is not Verdict.AC:
                    self._sequential.fail(self._frontier)
            self._frontier += 1

    def _first_alike(self, position: int) -> int:
        return self._alike[self._tests[position].name][0]

    def _is_open(self, position: int) -> bool:
        if self._first_alike(position) in self._recorded:
            return False
        return not self._is_lazy or position == self._frontier or self._ahead.needs(position)

    def _next_open(self, position: int) -> int:
        """Remembers the stretches it has passed, so that no call walks them again."""
        passed = []
        while position < len(self._tests) and not self._is_open(position):
            passed.append(position)
            position = self._skips.get(position, position + 1)
        self._skips.update(dict.fromkeys(passed, position))
        return position

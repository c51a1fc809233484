"""What a team's test run executes, and what of its results the team may see."""

from typing import NamedTuple

from msgspec.structs import replace

from judgehost.contract.messages import TestResult
from judgehost.contract.problem import Blob, Group, Problem, Sample, TestCase
from judgehost.contract.verdicts import Verdict

OWN_INPUT = "own input"  # the name of that test
_NO_ANSWER = Blob.of_bytes(b"")


class NotRunnableError(Exception):
    """The message is for the team."""


class RunPlan(NamedTuple):
    problem: Problem  # with only the tests of the run
    unchecked: frozenset[str]  # tests whose output nothing rules on
    # A program can print whatever it learns, so beside a secret of the jury's it must stay mute.
    is_sealed: bool
    explained: frozenset[str]  # tests whose rejection can be explained from what teams have

    def for_team(self, result: TestResult) -> TestResult:
        if self.is_sealed:  # times and an exit status would carry its words too
            return TestResult(
                name=result.name, verdict=result.verdict, cpu_s=0, wall_s=0, memory_kib=0
            )
        result = replace(result, score=None, fraction=None)
        if result.verdict in (Verdict.AC, Verdict.WA) and result.name not in self.explained:
            return replace(result, message="", difference=None)
        return result


def plan_run(problem: Problem, language: str, own_input: bytes | None = None) -> RunPlan:
    """Raises NotRunnableError."""
    if problem.output_only:
        raise NotRunnableError("This problem takes output files, so there is nothing to run.")
    converses = bool(problem.interactor or problem.manager)
    hides_code = has_hidden_code(problem, language)
    if own_input is not None:
        if converses:
            raise NotRunnableError("An interactive problem cannot be run on your own input.")
        if hides_code:
            raise NotRunnableError(
                "Your code is joined with the jury's, so it can be run only on the samples."
            )
        own = TestCase(OWN_INPUT, Blob.of_bytes(own_input), _NO_ANSWER)
        return _plan(problem, [own], {OWN_INPUT}, set(), is_sealed=False)

    judged = {test.name: test for test in problem.tests if test.is_sample}
    tests, unchecked, explained = [], set(), set()
    for sample in problem.shown_samples():
        test = judged.get(sample.name)
        if test and (converses or test.input in (sample.input, sample.input_download)):
            tests.append(test)
            if not problem.validators and test.answer in (sample.output, sample.output_download):
                explained.add(test.name)
        elif not converses and (shown := _as_shown(sample)):
            tests.append(shown)
            unchecked.add(shown.name)
    if not tests:
        raise NotRunnableError("This problem has no sample that can be run.")
    is_sealed = converses or hides_code or problem.max_passes > 1
    return _plan(problem, tests, unchecked, explained, is_sealed)


def has_hidden_code(problem: Problem, language: str) -> bool:
    """Whether a submission is built with files that teams are not given."""
    included = problem.included_for(language)
    given = {file.blob for file in problem.attachments}
    return included is not None and any(file.blob not in given for file in included.files)


def _as_shown(sample: Sample) -> TestCase | None:
    """For a sample that is no test, or stands in for one that is secret."""
    if not (shown := sample.input_download or sample.input):
        return None
    return TestCase(sample.name, shown, _NO_ANSWER, args=sample.args, files=sample.files)


def _plan(
    problem: Problem,
    tests: list[TestCase],
    unchecked: set[str],
    explained: set[str],
    is_sealed: bool,
) -> RunPlan:
    # Validators of scored problems answer differently, so it stays one.
    root = Group(name="", members=tuple(test.name for test in tests))
    reduced = replace(
        problem,
        tests=tuple(tests),
        lazy=False,
        scoring=problem.scoring and replace(problem.scoring, root=root, grader=None),
        validators=problem.validators if len(unchecked) < len(tests) else (),
    )
    return RunPlan(reduced, frozenset(unchecked), is_sealed, frozenset(explained))

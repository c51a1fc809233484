"""Adding, replacing and removing one test of a problem. A refusal is a ValueError."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from judgehost.contract.checks import Checks, InputCase, OutputCase
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.problem import Blob, Group, Problem, Sample, TestCase

T = TypeVar("T")


class TestFiles(NamedTuple):
    input: Blob
    answer: Blob


class TestEdit(Struct, frozen=True):
    name: str
    files: TestFiles | None  # None: it is removed
    original: TestFiles | None  # what the package had, if anything

    @property
    def verb(self) -> str:
        return "removed" if not self.files else "replaced" if self.original else "added"


def files_of(problem: Problem, name: str) -> TestFiles | None:
    return next((TestFiles(it.input, it.answer) for it in problem.tests if it.name == name), None)


def with_test(problem: Problem, checks: Checks, edit: TestEdit) -> tuple[Problem, Checks]:
    if edit.files and edit.original:
        return _replaced(problem, checks, edit.name, edit.original, edit.files)
    if edit.files:
        edited, checks = _added(problem, checks, edit.name, edit.files)
    else:
        edited, checks = _removed(problem, checks, edit.name)
    if subtask_maxima(edited) != subtask_maxima(problem):
        raise ValueError("that would change what the subtasks are worth, which takes a new package")
    return edited, checks


def _replaced(
    problem: Problem, checks: Checks, name: str, old: TestFiles, new: TestFiles
) -> tuple[Problem, Checks]:
    def shown(sample: Sample) -> Sample:
        # A statement may show other data than the test's, which then stays.
        fields = ("input", "output", "input_download", "output_download")
        pairs = zip(fields, old * 2, new * 2, strict=True)
        return replace(sample, **{it: now for it, was, now in pairs if getattr(sample, it) == was})

    tests = (replace(it, **new._asdict()) if it.name == name else it for it in problem.tests)
    samples = problem.samples and tuple(
        shown(it) if it.name == name else it for it in problem.samples
    )
    attachments = (
        replace(it, blob=new.input) if problem.output_only and it.blob == old.input else it
        for it in problem.attachments
    )
    inputs = (replace(it, input=new.input) if it.name == name else it for it in checks.inputs)
    return (
        replace(problem, tests=tuple(tests), samples=samples, attachments=tuple(attachments)),
        replace(checks, inputs=tuple(inputs), outputs=_outputs_without(checks, name)),
    )


def _removed(problem: Problem, checks: Checks, name: str) -> tuple[Problem, Checks]:
    if not (tests := tuple(it for it in problem.tests if it.name != name)):
        raise ValueError("it is the problem's only test")
    samples = problem.samples and tuple(it for it in problem.samples if it.name != name)
    inputs = tuple(it for it in checks.inputs if it.name != name)
    return _in_place_of(
        name,
        (),
        replace(problem, tests=tests, samples=samples),
        replace(checks, inputs=inputs, outputs=_outputs_without(checks, name)),
    )


def _added(problem: Problem, checks: Checks, name: str, new: TestFiles) -> tuple[Problem, Checks]:
    """It takes its arguments and groups from the test before it in its folder."""
    folder = name.rpartition("/")[0]
    siblings = [it for it in problem.tests if it.name.rpartition("/")[0] == folder]
    if problem.output_only or not problem.tests:
        raise ValueError("this problem takes new tests only with a new package")
    if not siblings and (problem.scoring or folder not in ("sample", "secret")):
        raise ValueError(f"the problem has no group {folder}")
    earlier = [it for it in siblings if it.name < name]
    nearest = problem.tests[0 if folder == "sample" else -1]
    model = earlier[-1] if earlier else next(iter(siblings), nearest)
    test = TestCase(name, *new, model.validator_args, model.args, model.files, model.points)
    is_after = bool(earlier) or (not siblings and not test.is_sample)
    place = problem.tests.index(model) + is_after
    samples = problem.samples
    if samples is not None and test.is_sample and not (problem.interactor or problem.manager):
        samples = (*samples, Sample.of_test(test))
    if checks.input_validators:
        plain = InputCase(name=name, input=new.input)
        like = next((it for it in checks.inputs if it.name == model.name), plain)
        checks = replace(checks, inputs=(*checks.inputs, replace(like, name=name, input=new.input)))
    tests = (*problem.tests[:place], test, *problem.tests[place:])
    pair = (model.name, name) if is_after else (name, model.name)
    return _in_place_of(model.name, pair, replace(problem, tests=tests, samples=samples), checks)


def _in_place_of(
    name: str, names: tuple[str, ...], problem: Problem, checks: Checks
) -> tuple[Problem, Checks]:
    """Wherever groups and the solutions' expectations name a test."""

    def swapped(members: Iterable[T], other: Callable[[T], T] = lambda it: it) -> tuple[T, ...]:
        return tuple(new for it in members for new in (names if it == name else [other(it)]))  # type: ignore[misc]

    def regrouped(group: Group) -> Group:
        members = swapped(group.members, lambda it: it if isinstance(it, str) else regrouped(it))
        if group.members and not members:
            raise ValueError(f"it is the only test of the group {group.name}")
        return replace(group, members=members)

    scoring = problem.scoring and replace(problem.scoring, root=regrouped(problem.scoring.root))
    solutions = tuple(
        replace(
            solution,
            expectations=tuple(
                replace(it, tests=it.tests and swapped(it.tests)) for it in solution.expectations
            ),
        )
        for solution in checks.solutions
    )
    return replace(problem, scoring=scoring), replace(checks, solutions=solutions)


def _outputs_without(checks: Checks, name: str) -> tuple[OutputCase, ...]:
    return tuple(it for it in checks.outputs if it.test.name != name)

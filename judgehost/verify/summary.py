"""From a jury solution's results to its row in the report."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from judgehost.contract.expectations import unmet_expectations
from judgehost.contract.grading import IncompleteResultsError, grade, subtask_maxima
from judgehost.contract.messages import Judged
from judgehost.contract.problem import Problem
from judgehost.contract.subtasks import subtasks_of
from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import GroupOutcome, SolutionCheck
from judgehost.verify.solutions import Trial

Columns = Mapping[str, Sequence[str]]  # the tests of each group

_SHOWN_CHARACTERS = 1000
_WHOLE = "all"


def columns_of(problem: Problem) -> Columns:
    """The subtasks, after any tests outside them by their folders."""
    subtasks = subtasks_of(problem.scoring.root) if problem.scoring else []
    members = {group.name or _WHOLE: set(group.test_names()) for group in subtasks}
    folders: dict[str, list[str]] = {}
    for name in (test.name for test in problem.tests):
        if not any(name in its for its in members.values()):
            folders.setdefault("/".join(name.split("/")[:-1][:2]) or _WHOLE, []).append(name)
    return folders | {
        group: [test.name for test in problem.tests if test.name in its]
        for group, its in members.items()
    }


def summarise(problem: Problem, columns: Columns, trial: Trial) -> SolutionCheck:
    solution, judged = trial.solution, trial.judged
    row = SolutionCheck(name=solution.name, language=trial.language, skipped=trial.skipped)
    if judged is None:
        return replace(row, verdict=Verdict.JE, faults=(trial.fault,)) if trial.fault else row
    try:
        graded, faults = grade(problem, judged), unmet_expectations(problem, solution, judged)
    except IncompleteResultsError as error:
        return replace(row, verdict=Verdict.JE, faults=(str(error),))
    if faults and (detail := _detail(judged)):
        faults[-1] += f"\n{detail}"
    size, allowed_kib = sum(file.blob.size for file in solution.files), problem.limits.code_kib
    if size > allowed_kib << 10 and not problem.output_only:
        faults.append(f"it is larger than the {allowed_kib} KiB that teams may submit")
    names = (name or _WHOLE for name, _ in subtask_maxima(problem))
    return replace(
        row,
        verdict=graded.verdict,
        score=graded.score,
        groups=_groups(columns, judged, dict(zip(names, graded.subtasks, strict=True))),
        cpu_s=tuple(test.cpu_s for test in judged.tests),
        time_limit_s=problem.limits_for(trial.language or "").time_s,
        faults=tuple(faults),
    )


def _groups(
    columns: Columns, judged: Judged, scores: Mapping[str, Decimal]
) -> dict[str, GroupOutcome]:
    """Without those that did not run far enough to have a verdict."""
    verdicts = {test.name: test.verdict for test in judged.tests}
    groups = {}
    for name, tests in columns.items():
        failures = (
            it for test in tests if (it := verdicts.get(test, Verdict.AC)) is not Verdict.AC
        )
        if (failure := next(failures, None)) or verdicts.keys() >= set(tests):
            groups[name] = GroupOutcome(failure or Verdict.AC, scores.get(name))
    return groups


def _detail(judged: Judged) -> str:
    failed = next((test for test in judged.tests if test.verdict is not Verdict.AC), None)
    if failed:
        return f"{failed.name}: {failed.message}\n{failed.error_output}"[:_SHOWN_CHARACTERS].strip()
    return "" if judged.compiled else judged.compile_output[:_SHOWN_CHARACTERS].strip()

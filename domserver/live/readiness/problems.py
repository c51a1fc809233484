"""Whether a contest's problems are ready."""

from collections import Counter
from collections.abc import Iterator

from domserver.auth.audience import JURY
from domserver.live.readiness.findings import Finding, Fix, fault, named, warning
from domserver.queries.contests import ContestView
from domserver.queries.problems import ProblemView, list_problems
from domserver.queries.readiness import halted_problems, has_role
from domserver.queries.verification import problem_statuses
from domserver.storage.models.accounts import Role
from domserver.storage.store import current_store
from judgehost.contract.verification import Verification

_OVERVIEW = "preparation.overview"


class Problems:
    def __init__(self, contest: ContestView) -> None:
        self._contest = contest
        self._problems = [it for it in list_problems(contest, JURY) if not it.voided]
        self._statuses = problem_statuses(contest)

    def verified(self) -> Iterator[Finding]:
        upload = Fix(f"domserver problems upload {self._contest.id} PATH", _OVERVIEW)
        if not self._problems:
            yield fault("The contest has no problems.", upload)
        halted = halted_problems(self._contest)
        for problem in self._problems:
            title, status = _title(problem), self._statuses[problem.key]
            fix = _fix(problem)
            if not problem.test_count:
                yield fault(f"{title} has no tests.", fix)
            elif problem.key in halted:
                yield fault(f"{title} is not being judged: {halted[problem.key]}", fix)
            if status.state in ("waiting", "running"):
                yield warning(f"{title} has not been verified yet.", fix)
            elif not status.found:
                yield warning(f"{title} has no solution or validator to verify it with.", fix)
            elif not status.found.is_sound:
                wrong = (f"{it.name}: {it.faults[0]}" for it in status.found.solutions if it.faults)
                yield fault(f"{title}: {_first([*status.found.faults, *wrong])}", fix)
            elif others := _warnings(status.found, of_margins=False):
                yield warning(f"{title}: {_first(others)}", fix)
            if not current_store().blobs.problem(problem.manifest).statements:
                yield warning(f"{title} has no statement.", fix)
        colours = Counter(it.rgb or it.color for it in self._problems)
        unclear = [
            it.label for it in self._problems if not (own := it.rgb or it.color) or colours[own] > 1
        ]
        if unclear and has_role(Role.BALLOONS):
            fix = Fix(f"domserver problems describe {self._contest.id} PROBLEM", _OVERVIEW)
            yield warning(f"No balloon colour of its own: {named(unclear)}.", fix)

    def limits(self) -> Iterator[Finding]:
        untimed = []
        for problem in self._problems:
            found = self._statuses[problem.key].found
            content = current_store().blobs.problem(problem.manifest)
            if content.time_limit_is_missing:
                yield fault(f"{_title(problem)} has no time limit yet.", _fix(problem))
            elif not (content.output_only or (found and found.margins.slowest_accepted)):
                untimed.append(problem)
            for line in _warnings(found, of_margins=True) if found else ():
                yield warning(f"{_title(problem)}: {line}.", _fix(problem))
        if untimed:
            labels = named(it.label for it in untimed)
            yield warning(f"No accepted solution has been timed on {labels}.", _fix(untimed[0]))


def _warnings(found: Verification, of_margins: bool) -> list[str]:
    runs = filter(None, (found.margins.slowest_accepted, found.margins.fastest_too_slow))
    starts = tuple(f"{run.solution} takes " for run in runs)
    return [line for line in found.warnings if line.startswith(starts) == of_margins]


def _title(problem: ProblemView) -> str:
    return f"{problem.label} ({problem.name})"


def _fix(problem: ProblemView) -> Fix:
    return Fix(page="preparation.problem", values={"problem_id": problem.id})


def _first(lines: list[str]) -> str:
    return lines[0].rstrip(".") + f", and {len(lines) - 1} more" * (len(lines) > 1) + "."

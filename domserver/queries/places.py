"""A problem where someone can work on it: in its contest, or in the archive."""

from collections.abc import Sequence
from dataclasses import dataclass

from domserver.auth.audience import JURY, Audience
from domserver.errors import ForbiddenError, NotFoundError, RefusedError
from domserver.formats.guesses import guess_problem
from domserver.queries.archive import ArchivedProblem
from domserver.queries.contests import ContestView
from domserver.queries.feedback import Feedback, contest_feedback, practice_feedback
from domserver.queries.problems import ProblemView, list_problems
from domserver.queries.visibility import sees_statements
from domserver.storage.store import current_store
from judgehost.contract.problem import Problem


@dataclass(frozen=True)
class Place:
    contest: ContestView
    problem: ProblemView
    archived: ArchivedProblem | None = None

    @property
    def title(self) -> str:
        return self.problem.name if self.archived else f"{self.problem.label}: {self.problem.name}"

    @property
    def model(self) -> Problem:
        """With the jury's secrets."""
        return current_store().blobs.problem(self.problem.manifest)

    @property
    def feedback(self) -> Feedback:
        if self.archived:
            return practice_feedback(self.archived.feedback, self.contest.options)
        return contest_feedback(self.contest.options)

    @property
    def allows_runs(self) -> bool:
        return bool(self.archived) or self.contest.options.test_runs


def place_of(archived: ArchivedProblem) -> Place:
    [problem] = (it for it in list_problems(archived.contest, JURY) if it.key == archived.key)
    return Place(archived.contest, problem, archived)


def suggested_problem(
    contest: ContestView, audience: Audience, names: Sequence[str]
) -> ProblemView | None:
    problems = {it.id: it for it in list_problems(contest, audience) if it.is_readable}
    aliases = {it.id: (it.label, it.id, it.name) for it in problems.values()}
    return problems.get(guess_problem(names, aliases) or "")


def meant_place(
    contest: ContestView, audience: Audience, given: str | None, names: Sequence[str]
) -> Place:
    """By its id or label, or else by the names of the files."""
    problems = list_problems(contest, audience)
    if not sees_statements(contest, audience):
        raise ForbiddenError(
            "Your time in this contest has not begun, or is over."
            if contest.state.started
            else "The contest has not started."
        )
    if not given:
        if found := suggested_problem(contest, audience, names):
            return Place(contest, found)
        raise RefusedError("Choose a problem: no file name tells which it is.")
    for it in sorted(problems, key=lambda it: it.id != given):
        if it.id == given or it.label.casefold() == given.casefold():
            return Place(contest, it)
    labels = ", ".join(it.label for it in problems)
    raise NotFoundError(f"The contest has no problem {given!r}. It has {labels}.")

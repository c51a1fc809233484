"""A contest's problems."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.visibility import sees_problems, sees_statements
from domserver.scoring.rules import Rules, Worth, rules_for
from domserver.storage.base import db
from domserver.storage.blobs import BlobStore
from domserver.storage.memory import remembered
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.store import current_store
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.problem import Limits


@dataclass(frozen=True)
class ProblemView:
    key: int
    id: str
    label: str
    name: str
    ordinal: int
    color: str | None
    rgb: str | None
    limits: Limits
    time_limit_s: float | None  # None while it is not known
    limits_by_language: dict[str, Limits]  # where they differ
    languages: tuple[str, ...] | None  # None: all of the contest's
    test_count: int
    worth: Worth
    voided: bool
    is_readable: bool
    manifest: str


def list_problems(contest: ContestView, audience: Audience) -> list[ProblemView]:
    if not sees_problems(contest, audience):
        return []
    return list(_problems(contest.key, sees_statements(contest, audience)))


@remembered(EventKind.PROBLEM, EventKind.CONTEST)
def _problems(contest_key: int, is_readable: bool) -> list[ProblemView]:
    rows = db.session.execute(
        select(ContestProblem.__table__, ProblemVersion.manifest)
        .join(ProblemVersion, ProblemVersion.id == ContestProblem.version_id)
        .where(ContestProblem.contest_id == contest_key)
        .order_by(ContestProblem.ordinal)
    )
    return [
        ProblemView(
            key=row.id,
            id=row.external_id,
            label=row.label,
            name=row.name if is_readable else f"Problem {row.label}",
            ordinal=row.ordinal,
            color=row.color,
            rgb=row.rgb,
            limits=(problem := current_store().blobs.problem(row.manifest)).limits,
            time_limit_s=None if problem.time_limit_is_missing else problem.limits.time_s or None,
            limits_by_language={
                it.language: problem.limits_for(it.language) for it in problem.language_limits
            },
            languages=problem.languages,
            test_count=len(problem.tests),
            worth=Worth(row.points, _maxima(current_store().blobs, row.manifest)),
            voided=row.voided,
            is_readable=is_readable,
            manifest=row.manifest,
        )
        for row in rows
    ]


def get_problem(contest: ContestView, audience: Audience, problem_id: str) -> ProblemView:
    for problem in list_problems(contest, audience):
        if problem.id == problem_id and problem.is_readable:
            return problem
    raise NotFoundError("There is no such problem, or it is not open to you now.")


def rules_of(
    contest: ContestView, problems: Iterable[ProblemView], with_voided: bool = False
) -> Rules:
    worth = {
        problem.key: problem.worth for problem in problems if with_voided or not problem.voided
    }
    return rules_for(contest.options, worth)


@lru_cache(maxsize=1024)
def _maxima(blobs: BlobStore, manifest: str) -> tuple[Decimal | None, ...]:
    return tuple(maximum for _, maximum in subtask_maxima(blobs.problem(manifest)))

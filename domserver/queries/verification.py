"""What the judgehosts found when they verified a problem or tried a toolchain. For the jury."""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import and_, select

from domserver.edits import Edits
from domserver.queries.contests import ContestView
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem, ProblemVersion, VerificationResult
from domserver.storage.models.queue import Job, Judgehost, Trial
from domserver.storage.models.submissions import Judgement, Submission
from judgehost.contract.verification import Verification


class ProblemStatus(NamedTuple):
    state: str  # unverifiable, waiting, running, faults, warnings or sound
    found: Verification | None
    judgehost: str | None
    ended: int | None
    edits: Edits


class TrialResult(NamedTuple):
    number: int
    problem_id: str
    old: tuple[str, Decimal | None, float | None]  # verdict, score, slowest test
    new: tuple[str, Decimal | None, float | None]
    failure: str | None


def problem_statuses(contest: ContestView) -> dict[int, ProblemStatus]:
    """Of each problem's newest version."""
    rows = db.session.execute(
        select(
            ContestProblem.id,
            ContestProblem.edits,
            VerificationResult.found,
            VerificationResult.ended,
            Judgehost.name,
            Job.id.label("job"),
            Job.lease,
        )
        .join(ProblemVersion, ContestProblem.version)
        .outerjoin(VerificationResult, VerificationResult.version_id == ProblemVersion.id)
        .outerjoin(Judgehost, Judgehost.id == VerificationResult.judgehost_id)
        .outerjoin(
            Job,
            and_(Job.contest_problem_id == ContestProblem.id, Job.contest_language_id.is_(None)),
        )
        .where(ContestProblem.contest_id == contest.key)
    )
    statuses = {}
    for row in rows:
        if row.job:
            state = "running" if row.lease else "waiting"
        elif not row.found:
            state = "unverifiable"
        else:
            state = (
                "faults"
                if not row.found.is_sound
                else "warnings"
                if row.found.warnings
                else "sound"
            )
        statuses[row.id] = ProblemStatus(state, row.found, row.name, row.ended, row.edits)
    return statuses


def finished_trials(keys: Collection[int]) -> list[TrialResult]:
    rows = db.session.execute(
        select(Trial, Judgement, Submission.number, ContestProblem.external_id)
        .join(Submission, Submission.id == Trial.submission_id)
        .join(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .where(Trial.id.in_(keys), Trial.verdict.is_not(None) | Trial.failure.is_not(None))
        .order_by(Submission.number)
    )
    return [
        TrialResult(number or 0, problem, _outcome(judgement), _outcome(trial), trial.failure)
        for trial, judgement, number, problem in rows
    ]


def _outcome(row: Judgement | Trial) -> tuple[str, Decimal | None, float | None]:
    return (
        row.verdict or "JE",
        sum(row.subtasks, Decimal(0)) if row.subtasks else None,
        row.max_cpu_s,
    )

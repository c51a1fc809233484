"""All that is known of a submission, and the verdicts that wait to be verified. For the jury."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from domserver.auth.audience import JURY
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.judged import Subtask, named_subtasks, source_files, test_results
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.storage.base import db
from domserver.storage.hints import of_many
from domserver.storage.models.accounts import Account
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Judgehost
from domserver.storage.models.submissions import (
    Judgement,
    Rejudging,
    RejudgingState,
    Submission,
)
from domserver.storage.selection import IS_OUTDATED
from domserver.storage.store import current_store
from domserver.storage.unfinished import held_in, outdated_work
from judgehost.contract.messages import SourceFile, TestResult
from judgehost.contract.problem import Problem


class JudgementView(NamedTuple):
    key: int
    id: str
    submission_key: int
    verdict: str
    subtasks: tuple[Decimal, ...] | None
    max_cpu_s: float | None
    ended: int
    is_current: bool
    is_held: bool
    claimed_by: str | None
    verified_by: str | None
    override_reason: str | None
    failure: str | None
    toolchain: str | None
    judgehost: str | None
    rejudging_key: int | None
    rejudging_state: RejudgingState | None
    manifest: str | None  # None for a history
    is_outdated: bool


class ProblemSwitches(NamedTuple):
    paused: bool
    holds_verdicts: bool


@dataclass(frozen=True)
class Examined:
    """One judgement in full."""

    judgement: JudgementView
    problem: Problem | None  # the version that it was judged on
    compile_output: str
    subtasks: list[Subtask]
    results: dict[int, TestResult]  # by the test's place, from 1


@dataclass(frozen=True)
class Dossier:
    submission: SubmissionView
    files: list[SourceFile]
    sender: str | None
    address: str | None
    judgements: list[JudgementView]  # newest first
    examined: Examined | None
    is_queued: bool
    tries: list[int]  # the numbers of the team's submissions to the problem


def get_dossier(contest: ContestView, number: int, judgement_id: str | None = None) -> Dossier:
    """Without an id, it examines the judgement that is held, or else the current one."""
    if not (found := list_submissions(contest, JURY, number=number)):
        raise NotFoundError(f"The contest has no submission {number}.")
    submission = found[0]
    is_queued = select(Job.id).where(Job.submission_id == Submission.id).exists()
    row = db.session.execute(
        select(Submission.participation_id, Submission.contest_problem_id, Submission.address)
        .add_columns(Account.username, is_queued.label("is_queued"))
        .outerjoin(Account, Account.id == Submission.account_id)
        .where(Submission.id == submission.key)
    ).one()
    tries = select(Submission.number).where(
        Submission.participation_id == row.participation_id,
        of_many(Submission.contest_problem_id == row.contest_problem_id),
    )
    judgements = _judgements(Judgement.submission_id == submission.key)[::-1]
    shown = max(
        judgements, key=lambda it: (it.id == judgement_id, it.is_held, it.is_current), default=None
    )
    return Dossier(
        submission=submission,
        files=source_files(submission.key),
        sender=row.username,
        address=row.address,
        judgements=judgements,
        examined=_examine(contest, shown) if shown else None,
        is_queued=row.is_queued,
        tries=sorted(it for it in db.session.scalars(tries) if it),
    )


def held_judgements(contest: ContestView, limit: int) -> list[JudgementView]:
    """The oldest first."""
    return _judgements(
        Judgement.id.in_(
            select(Judgement.id)
            .where(held_in(contest.key))
            .correlate(None)
            .order_by(Judgement.id)
            .limit(limit)
        )
    )


def count_held(contest: ContestView) -> int:
    return db.session.scalar(select(func.count()).where(held_in(contest.key))) or 0


def outdated_judgements(contest: ContestView) -> str | None:
    return outdated_work(db.session, contest.key, contest.schedule) if contest.state.ended else None


def latest_judgements(submission_keys: Collection[int]) -> dict[int, JudgementView]:
    """Of each submission the one that is held, or else the current one."""
    found = _judgements(
        Judgement.submission_id.in_(submission_keys), Judgement.is_current | Judgement.is_held
    )
    return {it.submission_key: it for it in sorted(found, key=lambda it: it.is_held)}


def problem_switches(contest: ContestView) -> dict[int, ProblemSwitches]:
    columns = (ContestProblem.id, ContestProblem.paused, ContestProblem.holds_verdicts)
    rows = db.session.execute(select(*columns).filter_by(contest_id=contest.key))
    return {key: ProblemSwitches(*switches) for key, *switches in rows}


def _judgements(*conditions: ColumnElement[bool]) -> list[JudgementView]:
    rows = db.session.execute(
        select(
            Judgement.id,
            Judgement.external_id,
            Judgement.submission_id,
            *(getattr(Judgement, name) for name in JudgementView._fields[3:14]),
            Judgehost.name,
            Rejudging.id,
            Rejudging.state,
            ProblemVersion.manifest,
            IS_OUTDATED,
        )
        .select_from(Judgement)
        .join(Submission, Submission.id == Judgement.submission_id)
        .outerjoin(Judgehost, Judgehost.id == Judgement.judgehost_id)
        .outerjoin(Rejudging, Rejudging.id == Judgement.rejudging_id)
        .outerjoin(ProblemVersion, ProblemVersion.id == Judgement.version_id)
        .where(*conditions)
        .order_by(Judgement.id)
    )
    return list(map(JudgementView._make, rows))


def _examine(contest: ContestView, judgement: JudgementView) -> Examined:
    problem = current_store().blobs.problem(judgement.manifest) if judgement.manifest else None
    return Examined(
        judgement,
        problem,
        db.session.scalar(select(Judgement.compile_output).filter_by(id=judgement.key)) or "",
        named_subtasks(contest, judgement.subtasks or (), problem),
        test_results(judgement.key, problem),
    )

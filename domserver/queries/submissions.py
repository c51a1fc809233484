"""Submissions, with the results that the audience may see."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Select, case, func, select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries import visibility
from domserver.queries.contests import ContestView
from domserver.scoring.icpc import Attempt
from domserver.storage.models import (
    ContestProblem,
    Job,
    Judgehost,
    Judgement,
    Participation,
    ProblemVersion,
    Run,
    Submission,
    SubmissionFile,
    db,
)
from domserver.storage.store import current_store
from judgehost.contract.messages import SourceFile, TestResult
from judgehost.contract.problem import Limits
from judgehost.contract.verdicts import Verdict


class SubmissionView(NamedTuple):
    key: int
    number: int
    time: int
    in_time: bool
    is_open: bool  # the audience may read its source
    language: str
    entry_point: str | None
    team_key: int  # of the team itself, not its participation
    team_id: str
    team_name: str
    problem_id: str
    problem_label: str
    problem_name: str
    verdict: Verdict | None
    judgement_id: str | None
    judging_started: int | None
    judging_ended: int | None
    max_cpu_s: float | None


@dataclass(frozen=True)
class JuryDetails:
    judgehost: str | None
    toolchain: str | None
    failure: str | None
    limits: Limits
    test_count: int
    results: list[TestResult]
    is_queued: bool


@dataclass(frozen=True)
class SubmissionDetails:
    submission: SubmissionView
    files: list[SourceFile]
    compile_output: str
    for_jury: JuryDetails | None


def list_submissions(
    contest: ContestView,
    audience: Audience,
    *,
    only_open: bool = False,
    keys: Collection[int] | None = None,
    number: int | None = None,
    judgement_id: str | None = None,
    problem_id: str | None = None,
    before: int | None = None,
    newest: int | None = None,
) -> list[SubmissionView]:
    """In order of number or, with `newest`, that many from the latest down."""
    query = _views(contest, audience)
    if only_open:
        query = query.where(visibility.is_open_to(audience))
    if keys is not None:
        query = query.where(Submission.id.in_(keys))
    if before is not None:
        query = query.where(Submission.number < before)
    for column, value in (
        (Submission.number, number),
        (Judgement.external_id, judgement_id),
        (ContestProblem.external_id, problem_id),
    ):
        if value is not None:
            query = query.where(column == value)
    query = query.order_by(Submission.number.desc() if newest else Submission.number).limit(newest)
    return list(map(SubmissionView._make, db.session.execute(query)))


def get_details(contest: ContestView, audience: Audience, number: int) -> SubmissionDetails:
    found = list_submissions(contest, audience, only_open=True, number=number)
    if not found:
        raise NotFoundError(f"You have no submission {number} to see.")
    submission = found[0]
    files = db.session.execute(
        select(SubmissionFile.name, SubmissionFile.content)
        .filter_by(submission_id=submission.key)
        .order_by(SubmissionFile.name)
    ).all()
    judgement = db.session.scalar(select(Judgement).filter_by(external_id=submission.judgement_id))
    return SubmissionDetails(
        submission,
        [SourceFile(*file) for file in files],
        judgement.compile_output if judgement else "",
        _jury_details(judgement) if judgement and audience.is_jury else None,
    )


def list_attempts(
    contest: ContestView, audience: Audience, keys: Collection[int] | None = None
) -> list[Attempt]:
    """What scoring is told."""
    query = _joined(
        contest,
        audience,
        Submission.time - (contest.schedule.start or 0),
        Submission.number,
        Submission.participation_id,
        Submission.contest_problem_id,
        Judgement.verdict,
    ).where(visibility.in_time(contest))
    if keys is not None:
        query = query.where(Submission.id.in_(keys))
    return list(map(Attempt._make, db.session.connection().execute(query)))


def with_visible_results(
    contest: ContestView, audience: Audience, keys: Collection[int]
) -> list[int]:
    """Those of these submissions whose judging the audience may hear of."""
    query = _joined(contest, audience, Submission.id).where(
        Submission.id.in_(keys), visibility.visible_results(contest, audience)
    )
    return list(db.session.scalars(query))


def _joined(contest: ContestView, audience: Audience, *columns: Any) -> Select[Any]:
    return (
        select(*columns)
        .select_from(Submission)
        .join(Participation, Participation.id == Submission.participation_id)
        .outerjoin(Judgement, visibility.visible_judgement(contest, audience))
        .where(visibility.visible_submissions(contest, audience))
    )


def _views(contest: ContestView, audience: Audience) -> Select[Any]:
    is_open: ColumnElement[bool] = visibility.is_open_to(audience)
    return _joined(
        contest,
        audience,
        Submission.id,
        Submission.number,
        Submission.time,
        visibility.in_time(contest).label("in_time"),
        is_open.label("is_open"),
        Submission.language,
        case((is_open, Submission.entry_point)),
        Participation.team_id,
        Participation.external_id,
        func.coalesce(Participation.display_name, Participation.name),
        ContestProblem.external_id,
        ContestProblem.label,
        ContestProblem.name,
        Judgement.verdict,
        Judgement.external_id,
        Judgement.started,
        Judgement.ended,
        case((visibility.sees_test_results(audience), Judgement.max_cpu_s)),
    ).join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)


def _jury_details(judgement: Judgement) -> JuryDetails:
    version = db.session.get_one(ProblemVersion, judgement.version_id)
    problem = current_store().blobs.problem(version.manifest)
    runs = db.session.execute(
        select(Run.__table__).filter_by(judgement_id=judgement.id).order_by(Run.ordinal)
    )
    return JuryDetails(
        judgehost=db.session.scalar(select(Judgehost.name).filter_by(id=judgement.judgehost_id)),
        toolchain=judgement.toolchain,
        failure=judgement.failure,
        limits=problem.limits,
        test_count=len(problem.tests),
        results=[
            msgspec.convert(
                {**run._mapping, **run.details, "name": problem.tests[run.ordinal - 1].name},
                TestResult,
            )
            for run in runs
        ],
        is_queued=bool(
            db.session.scalar(select(Job.id).filter_by(submission_id=judgement.submission_id))
        ),
    )

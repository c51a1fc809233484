"""One submission in full, for its team or the jury."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.scoring.rules import IoiRules
from domserver.storage.base import db
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.queue import Job, Judgehost
from domserver.storage.models.submissions import Judgement, Run, SubmissionFile
from domserver.storage.store import current_store
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.messages import SourceFile, TestResult
from judgehost.contract.problem import Problem


class Subtask(NamedTuple):
    name: str
    score: Decimal
    maximum: Decimal | None


@dataclass(frozen=True)
class JuryDetails:
    judgehost: str | None
    toolchain: str | None
    failure: str | None
    problem: Problem | None  # the version that it was judged on; None for a history
    results: list[TestResult]
    is_queued: bool


@dataclass(frozen=True)
class SubmissionDetails:
    submission: SubmissionView
    files: list[SourceFile]
    compile_output: str
    subtasks: list[Subtask]
    for_jury: JuryDetails | None


def get_details(
    contest: ContestView,
    audience: Audience,
    *,
    number: int | None = None,
    submission_id: str | None = None,
) -> SubmissionDetails:
    found = list_submissions(
        contest, audience, only_open=True, number=number, submission_id=submission_id
    )
    if not found:
        raise NotFoundError("You have no such submission to see.")
    submission = found[0]
    files = db.session.execute(
        select(SubmissionFile.name, SubmissionFile.content)
        .filter_by(submission_id=submission.key)
        .order_by(SubmissionFile.name)
    ).all()
    judgement = db.session.scalar(
        select(Judgement).filter_by(
            submission_id=submission.key, external_id=submission.judgement_id
        )
    )
    problem = _problem_of(judgement) if judgement else None
    return SubmissionDetails(
        submission,
        [SourceFile(*file) for file in files],
        _compile_output(judgement, problem, [file.name for file in files], audience),
        _subtasks(contest, submission, problem),
        _jury_details(judgement, problem) if judgement and audience.is_jury else None,
    )


def _problem_of(judgement: Judgement) -> Problem | None:
    manifest = db.session.scalar(select(ProblemVersion.manifest).filter_by(id=judgement.version_id))
    return current_store().blobs.problem(manifest) if manifest else None


def _compile_output(
    judgement: Judgement | None, problem: Problem | None, own_files: list[str], audience: Audience
) -> str:
    output = judgement.compile_output if judgement else ""
    if audience.is_jury or not problem or not problem.included:
        return output
    # A compiler quotes the lines that it complains of, and the jury's may be secret.
    replaced = {file.name for included in problem.included for file in included.files}
    stems = [it.submission_stem for it in problem.included if it.submission_stem]
    own = [f"{name}:" for name in own_files if name not in replaced] + [
        f"{stem}." for stem in stems
    ]
    return "\n".join(
        line for line in output.splitlines() if line.removeprefix("./").startswith(tuple(own))
    )


def _subtasks(
    contest: ContestView, submission: SubmissionView, problem: Problem | None
) -> list[Subtask]:
    if contest.options.scoring != "ioi":
        return []
    rounded = IoiRules(contest.options, {}).rounded
    unnamed = [(f"Subtask {place}", None) for place, _ in enumerate(submission.subtasks, 1)]
    maxima = subtask_maxima(problem) if problem else unnamed
    return [
        Subtask(name, rounded(score), maximum and rounded(maximum))
        for score, (name, maximum) in zip(submission.subtasks, maxima, strict=False)
    ]


def _jury_details(judgement: Judgement, problem: Problem | None) -> JuryDetails:
    runs = db.session.execute(
        select(Run.__table__).filter_by(judgement_id=judgement.id).order_by(Run.ordinal)
    )
    return JuryDetails(
        judgehost=db.session.scalar(select(Judgehost.name).filter_by(id=judgement.judgehost_id)),
        toolchain=judgement.toolchain,
        failure=judgement.failure,
        problem=problem,
        results=[
            msgspec.convert(
                {**run._mapping, **run.details, "name": problem.tests[run.ordinal - 1].name},
                TestResult,
            )
            for run in runs
            if problem
        ],
        is_queued=bool(
            db.session.scalar(select(Job.id).filter_by(submission_id=judgement.submission_id))
        ),
    )

"""Judging submissions again. Each keeps its verdict until the new one comes."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import and_, exists, insert, select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.alerts import clear_alert
from domserver.actions.contests import lock_for_change
from domserver.actions.queue import hand_back, judging_error_cause
from domserver.errors import NotFoundError
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job, Lane
from domserver.storage.models.submissions import Judgement, Submission, SubmissionFile
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class Selection:
    """All that is given must hold. Ids are external."""

    problem: str | None = None
    team: str | None = None
    language: str | None = None
    verdict: str | None = None
    number: int | None = None


class Rejudging(NamedTuple):
    queued: int
    already_queued: int
    without_source: int

    def __str__(self) -> str:
        sentences = [f"Queued {self.queued} to be judged again."]
        if self.already_queued:
            sentences.append(f"{self.already_queued} were in the queue already.")
        if self.without_source:
            sentences.append(
                f"{self.without_source} came without a source that can be judged here."
            )
        return " ".join(sentences)


@action
def rejudge(tx: Transaction, contest_id: int, selection: Selection) -> Rejudging:
    lock_for_change(tx, contest_id)
    query = (
        select(
            Submission.id,
            ContestLanguage.id.label("language"),
            and_(
                exists().where(SubmissionFile.submission_id == Submission.id),
                ContestLanguage.name.is_(None),
            ).label("has_source"),
            Judgement.verdict,
            Submission.contest_problem_id,
            ContestProblem.version_id,
        )
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .join(ContestLanguage, ContestLanguage.external_id == Submission.language)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.contest_id == contest_id, ContestLanguage.contest_id == contest_id)
        .order_by(Submission.number)
    )
    for model, column, name in (
        (ContestProblem, Submission.contest_problem_id, selection.problem),
        (Participation, Submission.participation_id, selection.team),
        (ContestLanguage, ContestLanguage.id, selection.language),
    ):
        if name:
            query = query.where(column == find_part(tx, model, contest_id, name).id)
    if selection.verdict:
        query = query.where(Judgement.verdict == selection.verdict.upper().replace("\0", ""))
    if selection.number is not None:
        query = query.where(Submission.number == selection.number)

    # Locked first, so that no report can end a job between this look and the next.
    of_contest = select(Job).join(Job.submission).where(Submission.contest_id == contest_id)
    jobs = {
        job.submission_id: job for job in tx.session.scalars(of_contest.with_for_update(of=Job))
    }
    chosen = tx.session.execute(query).all()
    if not chosen:
        raise NotFoundError("No submission matches.")
    for row in chosen:
        if (job := jobs.get(row.id)) and job.lease and job.version_id != row.version_id:
            hand_back(tx, job)
    new = [row for row in chosen if row.has_source and row.id not in jobs]
    if new:
        tx.session.execute(
            insert(Job),
            [
                {
                    "submission_id": row.id,
                    "contest_problem_id": row.contest_problem_id,
                    "contest_language_id": row.language,
                    # A team is still waiting for its first verdict on these.
                    "lane": Lane.CONTEST if row.verdict in (None, Verdict.JE) else Lane.REJUDGE,
                    "queued": tx.now,
                }
                for row in new
            ],
        )
        tx.log(EventKind.JOB, "rejudging", contest_id)
    for row in new:
        if row.verdict == Verdict.JE:
            clear_alert(tx, judging_error_cause(row.id))
    overlap = sum(row.id in jobs for row in chosen)
    return Rejudging(len(new), overlap, len(chosen) - len(new) - overlap)

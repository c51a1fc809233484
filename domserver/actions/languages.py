"""A contest's toolchains and libraries, and trying another toolchain on past submissions."""

from collections.abc import Collection

from sqlalchemy import and_, delete, exists, func, select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.errors import NotFoundError
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.queue import Job, Lane, Trial
from domserver.storage.models.submissions import Judgement, Submission, SubmissionFile
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict


@action
def set_toolchain(tx: Transaction, contest_id: int, language: str, toolchain: str | None) -> None:
    """With None, the next host that takes work in the language decides."""
    find_part(tx, ContestLanguage, contest_id, language).toolchain = toolchain
    tx.log(EventKind.LANGUAGE, language, contest_id)


@action
def set_libraries(tx: Transaction, contest_id: int, language: str, names: Collection[str]) -> None:
    """Hosts that lack one of them take no work in the language."""
    find_part(tx, ContestLanguage, contest_id, language).libraries = (
        tuple(sorted(set(names))) or None
    )
    tx.log(EventKind.LANGUAGE, language, contest_id)


@action
def start_trials(
    tx: Transaction, contest_id: int, language: str, toolchain: str, count: int
) -> list[int]:
    """Has a random sample judged on the toolchain. No verdict changes."""
    row = find_part(tx, ContestLanguage, contest_id, language)
    sample = tx.session.execute(
        select(Submission.id, Submission.contest_problem_id)
        .join(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.contest_id == contest_id, Submission.language == language)
        .where(Judgement.verdict != Verdict.JE, Judgement.version_id.is_not(None))
        .where(exists().where(SubmissionFile.submission_id == Submission.id))
        .order_by(func.random())
        .limit(count)
    ).all()
    if not sample:
        raise NotFoundError(f"No submission in {language} has been judged here.")
    trials = [Trial(submission_id=submission) for submission, _ in sample]
    tx.session.add_all(trials)
    tx.session.flush()
    tx.session.add_all(
        Job(
            trial_id=trial.id,
            contest_problem_id=problem,
            contest_language_id=row.id,
            toolchain=toolchain,
            lane=Lane.REJUDGE,
            queued=tx.now,
        )
        for trial, (_, problem) in zip(trials, sample, strict=True)
    )
    tx.log(EventKind.JOB, language, contest_id)
    return [trial.id for trial in trials]


@action
def discard_trials(tx: Transaction, keys: Collection[int]) -> None:
    tx.session.execute(delete(Job).where(Job.trial_id.in_(keys)))
    tx.session.execute(delete(Trial).where(Trial.id.in_(keys)))

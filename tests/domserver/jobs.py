"""Puts work in any lane of the queue, with no page, rate limit or rejudging in the way."""

import secrets

from sqlalchemy import func, insert, select

from domserver.actions import action
from domserver.actions.enqueuing import enqueue
from domserver.storage.models.accounts import Account
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Mode, Submission, SubmissionFile


def _columns(tx, problem, language):
    row = tx.session.scalar(select(ContestProblem).filter_by(external_id=problem))
    columns = {"contest_problem_id": row.id, "problem_id": row.version.problem_id}
    key = tx.session.scalar(select(ContestLanguage.id).filter_by(external_id=language))
    return columns | {"language": language, "time": tx.now, "mode": Mode.SUBMIT}, key


@action
def outside_the_contest(tx, user, mode=Mode.SUBMIT, own_input=None):
    columns, language = _columns(tx, "a", "c")
    submission = Submission(
        **columns | {"mode": mode},
        external_id=secrets.token_hex(8),
        account_id=tx.session.scalar(select(Account.id).filter_by(login=user)),
        custom_input=own_input,
    )
    tx.session.add(submission)
    tx.session.flush()
    tx.session.add(SubmissionFile(submission_id=submission.id, name="a.c", content=b""))
    enqueue(tx, submission, language)
    return submission.id


@action
def in_bulk(tx, lane, count, problem="a", language="c"):
    """Their tasks' titles end in the lane's word."""
    columns, key = _columns(tx, problem, language)
    last = tx.session.scalar(select(func.max(Submission.id))) or 0
    tx.session.execute(insert(Submission), [columns | {"external_id": lane.word}] * count)
    job = {"contest_problem_id": columns["contest_problem_id"], "contest_language_id": key}
    job |= {"lane": lane, "queued": tx.now}
    made = tx.session.scalars(select(Submission.id).where(Submission.id > last))
    tx.session.execute(insert(Job), [job | {"submission_id": it} for it in made])
    tx.log(EventKind.JOB, problem)

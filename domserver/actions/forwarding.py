"""Taking a submission that another system has received and named."""

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.adjustments import find_submission
from domserver.actions.contests import lock_contest
from domserver.actions.submitting import Upload, submit
from domserver.auth.audience import Audience
from domserver.errors import ConflictError
from domserver.storage.models.submissions import Submission
from domserver.storage.writing import Transaction

# Longer numbers are never reached by counting.
_MAX_DIGITS = 9


@action
def submit_as(tx: Transaction, contest_id: int, sender: Audience, upload: Upload, name: str) -> int:
    """Returns the submission's number."""
    contest = lock_contest(tx, contest_id)
    if tx.session.scalar(select(Submission.id).filter_by(contest_id=contest_id, external_id=name)):
        raise ConflictError(f"There is a submission {name!r} already.")
    # Later submissions take their number as their id, which must not be in use.
    if name.isdecimal() and len(name) <= _MAX_DIGITS:
        contest.last_submission_number = max(contest.last_submission_number, int(name) - 1)
        tx.session.flush()
    number: int = submit.__wrapped__(tx, contest_id, sender, upload)  # type: ignore[attr-defined]
    find_submission(tx, contest_id, number).external_id = name
    return number

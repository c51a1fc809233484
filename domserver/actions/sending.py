"""Taking what a workspace sends: a submission, a test run, or practice in the archive."""

import secrets

from sqlalchemy import delete, exists, func, select

from domserver.actions import action
from domserver.actions.rates import limit_rate
from domserver.actions.submitting import (
    RATES,
    Receipt,
    Upload,
    check,
    started_entry,
    store,
    take_submission,
)
from domserver.auth.audience import Audience
from domserver.clock import MINUTE
from domserver.errors import ForbiddenError, RefusedError, TooOftenError
from domserver.storage.models.accounts import Account
from domserver.storage.models.log import Alert
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Judgement, Mode, Run, Submission, SubmissionFile
from domserver.storage.writing import Transaction
from judgehost.contract.runs import NotRunnableError, plan_run

MAX_INPUT_BYTES = 1 << 20
MAX_WAITING = {Mode.RUN: 3, Mode.SUBMIT: 10}
KEPT_RUNS = RATES[MINUTE]  # as many as the rate is counted from
_NOUNS = {Mode.RUN: "test runs", Mode.SUBMIT: "submissions"}


@action
def send(
    tx: Transaction,
    contest_id: int,
    sender: Audience,
    upload: Upload,
    mode: Mode,
    own_input: bytes | None,
    *,
    in_archive: bool,
) -> Receipt | str:
    """A repeat gets the earlier one's id. The caller has found the problem open to the sender."""
    if not in_archive and mode is Mode.SUBMIT:
        return take_submission(tx, contest_id, sender, upload)
    if not in_archive and not started_entry(tx, contest_id, sender, upload).options.test_runs:
        raise ForbiddenError("The jury has turned test runs off.")
    checked = check(tx, contest_id, upload)
    if len(own_input or b"") > MAX_INPUT_BYTES:
        raise RefusedError(f"The input is larger than {MAX_INPUT_BYTES >> 20} MiB.")
    if mode is Mode.RUN:
        try:
            plan_run(checked.problem, checked.solution.language, own_input)
        except NotRunnableError as error:
            raise RefusedError(str(error)) from None

    account = select(Account.id).filter_by(id=sender.account_id)
    tx.session.execute(account.with_for_update(key_share=True))
    digest = checked.digest(sender.account_id, mode, own_input)
    repeats = select(Submission.external_id).filter_by(request_digest=digest)
    if digest and (repeated := tx.session.scalar(repeats)):
        return repeated
    _limit(tx, sender, mode)
    sent_id = secrets.token_hex(12)
    key = store(
        tx,
        checked,
        external_id=sent_id,
        account_id=sender.account_id,
        mode=mode,
        custom_input=own_input,
        request_digest=digest,
    )
    if mode is Mode.RUN:
        _forget_old_runs(tx, sender)
    return Receipt(key, sent_id, checked.solution.language, in_time=True)


def _limit(tx: Transaction, sender: Audience, mode: Mode) -> None:
    own = select(Submission.time).filter_by(account_id=sender.account_id, number=None, mode=mode)
    waiting = own.join(Job).with_only_columns(func.count(Job.id))
    if (tx.session.scalar(waiting) or 0) >= MAX_WAITING[mode]:
        raise TooOftenError(
            f"You have {MAX_WAITING[mode]} {_NOUNS[mode]} waiting. Try again when one is done.",
            retry_after_s=3,
        )
    for period, count in RATES.items():
        limit_rate(tx, own, count, period, _NOUNS[mode])


def _forget_old_runs(tx: Transaction, sender: Audience) -> None:
    """Their inputs and outputs would fill the disk."""
    runs = select(Submission.id).filter_by(account_id=sender.account_id, mode=Mode.RUN)
    finished = runs.where(~exists().where(Job.submission_id == Submission.id))
    old = tx.session.scalars(finished.order_by(Submission.id.desc()).offset(KEPT_RUNS)).all()
    if not old:
        return
    judgements = select(Judgement.id).where(Judgement.submission_id.in_(old))
    tx.session.execute(delete(Run).where(Run.judgement_id.in_(judgements)))
    for part in (Judgement, Alert, SubmissionFile):
        tx.session.execute(delete(part).where(part.submission_id.in_(old)))
    tx.session.execute(delete(Submission).where(Submission.id.in_(old)))

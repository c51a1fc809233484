"""Telling the jury that something needs them."""

from sqlalchemy import delete

from domserver.actions import action
from domserver.storage.models.log import Alert, EventKind
from domserver.storage.writing import Transaction
from judgehost.contract.text import printable

MAX_MESSAGE_BYTES = 8 << 10


def raise_alert(
    tx: Transaction, cause: str, message: str, submission_id: int | None = None
) -> None:
    """A cause that is already known, even if dismissed, raises nothing new."""
    text = printable(message.encode(), MAX_MESSAGE_BYTES)
    if tx.insert_if_new(
        Alert, cause=cause, message=text, raised=tx.now, submission_id=submission_id
    ):
        tx.log(EventKind.ALERT, cause)


def clear_alert(tx: Transaction, cause: str) -> None:
    if tx.session.scalar(delete(Alert).filter_by(cause=cause).returning(Alert.id)):
        tx.log(EventKind.ALERT, cause)


def replace_alerts(tx: Transaction, prefix: str, messages: dict[str, str]) -> None:
    """Makes these the only alerts whose cause starts with the prefix."""
    wanted = {prefix + name: message for name, message in messages.items()}
    gone = delete(Alert).where(
        Alert.cause.startswith(prefix, autoescape=True), Alert.cause.not_in(wanted)
    )
    for cause in tx.session.scalars(gone.returning(Alert.cause)):
        tx.log(EventKind.ALERT, cause)
    for cause, message in sorted(wanted.items()):
        raise_alert(tx, cause, message)


@action
def dismiss_alert(tx: Transaction, alert_id: int) -> None:
    if alert := tx.session.get(Alert, alert_id, with_for_update=True):
        alert.dismissed = True
        tx.log(EventKind.ALERT, alert.cause)

"""The life of a printout. It is marked before it is printed, so none is printed twice unasked."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.rates import limit_rate
from domserver.clock import MINUTE
from domserver.errors import ConflictError, NotFoundError
from domserver.formats.printouts import Listing
from domserver.storage.models.deliveries import Printout, PrintState, version_of
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction

MAX_PRINTOUTS, PRINTOUT_PERIOD = 5, 10 * MINUTE
REPEAT_WITHIN = MINUTE


class Attempt(NamedTuple):
    contest_id: int
    key: int
    seen: str  # from `version_of`


@action
def request_printout(
    tx: Transaction, contest_id: int, participation_id: int, listing: Listing
) -> tuple[int, bool]:
    """Returns its key, and False if it is the same as one just before."""
    tx.session.get_one(Participation, participation_id, with_for_update={"key_share": True})
    own = Printout.participation_id == participation_id
    recent = select(Printout.id).where(own, Printout.time > tx.now - REPEAT_WITHIN)
    if same := tx.session.scalar(recent.where(Printout.text == listing.text)):
        return same, False
    limit_rate(tx, select(Printout.time).where(own), MAX_PRINTOUTS, PRINTOUT_PERIOD, "printouts")
    printout = Printout(
        contest_id=contest_id,
        participation_id=participation_id,
        time=tx.now,
        state=PrintState.WAITING,
        changed=tx.now,
        **listing._asdict(),
    )
    tx.session.add(printout)
    tx.session.flush()
    tx.log(EventKind.PRINTOUT, str(printout.id), contest_id)
    return printout.id, True


@action
def begin_printing(tx: Transaction, attempt: Attempt, by_command: bool = False) -> int:
    """Returns which try this is."""
    printout = _locked(tx, attempt.contest_id, attempt.key)
    if version_of(printout.state, printout.tries) != attempt.seen:
        raise ConflictError(f"Someone has seen to printout {printout.id} meanwhile.")
    printout.tries += 1
    printout.handled_by = None if by_command else tx.actor.name
    _change(tx, printout, PrintState.PRINTING)
    if printout.tries > 1:
        tx.audit(printout.contest_id, f"Printed printout {printout.id} again")
    return printout.tries


@action
def end_printing(tx: Transaction, attempt: Attempt, tries: int, failure: str | None) -> None:
    printout = _locked(tx, attempt.contest_id, attempt.key)
    if (printout.state, printout.tries) == (PrintState.PRINTING, tries):
        _change(tx, printout, PrintState.FAILED if failure else PrintState.PRINTED, failure)


@action
def settle(tx: Transaction, contest_id: int, key: int, state: PrintState) -> None:
    """Staff say that it is printed, or discard it."""
    printout = _locked(tx, contest_id, key)
    printout.handled_by = tx.actor.name
    _change(tx, printout, state)
    tx.audit(contest_id, f"Marked printout {key} as {state}")


def _change(
    tx: Transaction, printout: Printout, state: PrintState, failure: str | None = None
) -> None:
    printout.state, printout.changed, printout.failure = state, tx.now, failure
    tx.log(EventKind.PRINTOUT, str(printout.id), printout.contest_id)


def _locked(tx: Transaction, contest_id: int, key: int) -> Printout:
    query = select(Printout).filter_by(contest_id=contest_id, id=key).with_for_update()
    if found := tx.session.scalar(query):
        return found
    raise NotFoundError(f"The contest has no printout {key}.")

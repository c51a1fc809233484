"""A contest's course."""

from sqlalchemy import update

from domserver.actions import action
from domserver.errors import ConflictError
from domserver.storage.models import Contest, ContestLanguage, EventKind
from domserver.storage.writing import Transaction


def lock_contest(tx: Transaction, contest_id: int) -> Contest:
    """Keeps out other writers of the row, but not those who only refer to it."""
    return tx.session.get_one(Contest, contest_id, with_for_update={"key_share": True})


def log_phase(tx: Transaction, contest: Contest) -> None:
    phase = contest.schedule.state(tx.now).phase
    if phase != contest.announced_phase:
        contest.announced_phase = phase
        tx.log(EventKind.STATE, phase, contest.id)


@action
def announce_phase(tx: Transaction, contest_id: int) -> None:
    """Only tells the log. Nothing waits for this: the phase itself follows the clock."""
    log_phase(tx, lock_contest(tx, contest_id))


@action
def thaw(tx: Transaction, contest_id: int) -> None:
    contest = lock_contest(tx, contest_id)
    state = contest.schedule.state(tx.now)
    if not state.ended:
        raise ConflictError("The scoreboard can be thawed only after the contest has ended.")
    if state.frozen and not state.thawed:
        contest.thaw = tx.now
        tx.log(EventKind.CONTEST, contest.external_id, contest.id)
        log_phase(tx, contest)


@action
def release_toolchain(tx: Transaction, contest_id: int, language: str) -> None:
    """The next host that takes work in the language sets the contest's version anew."""
    tx.session.execute(
        update(ContestLanguage)
        .filter_by(contest_id=contest_id, external_id=language)
        .values(toolchain=None)
    )
    tx.log(EventKind.LANGUAGE, language, contest_id)

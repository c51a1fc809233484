"""A contest's options and course."""

from collections.abc import Mapping
from typing import Any

import msgspec

from domserver.actions import action
from domserver.actions.publishing import release_unheld
from domserver.errors import ConflictError
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.unfinished import unfinished_work
from domserver.storage.writing import Transaction

# They do not change what the results are.
_OPEN_AFTER_FINALIZING = {
    "private",
    "hide_scoreboard",
    "feedback",
    "test_runs",
    "printing",
    "self_registration",
    "login_by_address",
}


def lock_contest(tx: Transaction, contest_id: int) -> Contest:
    """Keeps out other writers of the row, but not those who only refer to it."""
    return tx.session.get_one(Contest, contest_id, with_for_update={"key_share": True})


def lock_for_change(tx: Transaction, contest_id: int) -> Contest:
    contest = lock_contest(tx, contest_id)
    refuse_if_final(contest)
    return contest


def refuse_if_final(contest: Contest) -> None:
    if contest.finalized:
        raise ConflictError("The contest is finalized. Undo that first to change its results.")


def log_contest(tx: Transaction, contest: Contest) -> None:
    tx.log(EventKind.CONTEST, contest.external_id, contest.id)
    log_phase(tx, contest)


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
def set_options(tx: Transaction, contest_id: int, values: Mapping[str, Any]) -> None:
    """The values come from `options.parse_option`."""
    contest = lock_contest(tx, contest_id)
    changed = {name for name, value in values.items() if getattr(contest.options, name) != value}
    if changed - _OPEN_AFTER_FINALIZING:
        refuse_if_final(contest)
    if changed:
        contest.options = msgspec.structs.replace(contest.options, **values)
        log_contest(tx, contest)
        release_unheld(tx, contest)
        said = (f"{name}={values[name]}" for name in sorted(changed))
        tx.audit(contest_id, f"Set {', '.join(said)}")


@action
def thaw(tx: Transaction, contest_id: int) -> None:
    contest = lock_contest(tx, contest_id)
    state = contest.schedule.state(tx.now)
    if not state.ended:
        raise ConflictError("The scoreboard can be thawed only when every team's time is over.")
    if state.frozen and not state.thawed:
        contest.thaw = tx.now
        tx.audit(contest_id, "Thawed the scoreboard")
        log_contest(tx, contest)


@action
def undo_thaw(tx: Transaction, contest_id: int) -> None:
    contest = lock_contest(tx, contest_id)
    contest.thaw = None
    tx.audit(contest_id, "Froze the scoreboard again")
    log_contest(tx, contest)


@action
def finalize(tx: Transaction, contest_id: int) -> None:
    """Declares the results final. It does not thaw them."""
    contest = lock_contest(tx, contest_id)
    if blockers := unfinished_work(tx.session, contest_id, contest.schedule, tx.now):
        raise ConflictError(" ".join(["The contest cannot be finalized yet.", *blockers]))
    contest.finalized = contest.finalized or tx.now
    tx.audit(contest_id, "Finalized the contest")
    log_contest(tx, contest)


@action
def undo_finalizing(tx: Transaction, contest_id: int) -> None:
    contest = lock_contest(tx, contest_id)
    contest.finalized = None
    tx.audit(contest_id, "Undid the finalizing")
    log_contest(tx, contest)

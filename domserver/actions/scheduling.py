"""Outages and personal windows. Submissions keep their instants, so each can be undone."""

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_for_change, log_contest
from domserver.errors import NotFoundError, RefusedError
from domserver.schedule import Window
from domserver.storage.models import Contest, EventKind, Participation
from domserver.storage.writing import Transaction


def reschedule(tx: Transaction, contest: Contest) -> None:
    """Must follow every change of a contest's times or windows."""
    tx.session.flush()
    with_windows = tx.session.scalars(
        select(Participation)
        .filter_by(contest_id=contest.id)
        .where(Participation.window.is_not(None))
    ).all()
    for participation in with_windows:
        own = contest.schedule.for_window(participation.window or Window())
        participation.starts, participation.ends = own.start, own.end
        participation.freezes = own.freeze and min(own.freeze, contest.schedule.freeze or 0)
    contest.last_window_end = max((it.ends for it in with_windows if it.ends), default=None)
    contest.has_own_starts = any(it.starts != contest.start for it in with_windows)
    # A thaw that has happened must not come back by itself when the new end does.
    if contest.thaw and contest.thaw <= tx.now < (contest.schedule.last_end or 0):
        contest.thaw = None


@action
def set_window(tx: Transaction, contest_id: int, team: str, window: Window) -> None:
    """`Window()` gives the team the contest's own times again."""
    contest = lock_for_change(tx, contest_id)
    participation = find_part(tx, Participation, contest_id, team)
    if window.start and window.start < (contest.start or 0):
        raise RefusedError("A team's window cannot start before the contest does.")
    if window.duration == 0:
        raise RefusedError("A team's window must last more than 0:00:00.")
    participation.window = None if window == Window() else window
    participation.starts = participation.freezes = participation.ends = None
    reschedule(tx, contest)
    tx.log(EventKind.TEAM, team, contest_id)
    log_contest(tx, contest)


@action
def cut_outage(tx: Transaction, contest_id: int, begin: int, end: int) -> None:
    """Contest time stands still in between, so the freeze and the end come later."""
    contest = lock_for_change(tx, contest_id)
    if begin >= end:
        raise RefusedError("An outage must end after it begins.")
    if not (contest.start or begin + 1) <= begin < (contest.schedule.last_end or 0):
        raise RefusedError("An outage must begin during the contest.")
    if any(begin < other_end and other < end for other, other_end in contest.outages):
        raise RefusedError("That overlaps an outage which is already cut out.")
    contest.outages = tuple(sorted([*contest.outages, (begin, end)]))
    reschedule(tx, contest)
    log_contest(tx, contest)


@action
def restore_outage(tx: Transaction, contest_id: int, begin: int) -> None:
    contest = lock_for_change(tx, contest_id)
    kept = tuple(outage for outage in contest.outages if outage[0] != begin)
    if kept == contest.outages:
        raise NotFoundError("No outage begins at that time.")
    contest.outages = kept
    reschedule(tx, contest)
    log_contest(tx, contest)

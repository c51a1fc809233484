"""Outages and personal windows. Submissions keep their instants, so each can be undone."""

from collections.abc import Mapping

from sqlalchemy import func, select, update

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_contest, lock_for_change, log_contest
from domserver.clock import HOUR
from domserver.errors import NotFoundError, RefusedError
from domserver.formats.times import format_instant, format_span
from domserver.schedule import Schedule, Window
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction

MAX_OUTAGE = 7 * 24 * HOUR


def reschedule(tx: Transaction, contest: Contest, before: Schedule) -> None:
    """Must follow every change of a contest's times or windows. It never shows a frozen result."""
    tx.session.flush()

    def held(was: int | None, planned: int | None) -> int | None:
        has_begun = was and (contest.start or tx.now + 1) <= was <= tx.now
        return was if was and has_begun and was < (planned or was + 1) else None

    begun = sorted(it for it in (before.freeze, contest.shelved_freeze) if it and it <= tx.now)
    left_behind = [it for it in begun if it < (contest.start or tx.now + 1)]
    contest.shelved_freeze = max(left_behind, default=None)
    earliest = next((it for it in begun if it not in left_behind), None)
    contest.held_freeze = held(earliest, contest.schedule.planned_freeze)
    with_windows = tx.session.scalars(
        select(Participation)
        .filter_by(contest_id=contest.id)
        .where(Participation.window.is_not(None))
    ).all()
    for participation in with_windows:
        own = contest.schedule.for_window(participation.window or Window())
        freeze = own.freeze and min(own.freeze, contest.schedule.freeze or 0)
        participation.starts, participation.ends = own.start, own.end
        participation.freezes = held(participation.freezes, freeze) or freeze
    contest.last_window_end = max((it.ends for it in with_windows if it.ends), default=None)
    contest.has_own_starts = any(it.starts != contest.start for it in with_windows)
    # A thaw that has happened must not come back by itself when the new end does.
    if contest.thaw and contest.thaw <= tx.now < (contest.schedule.last_end or 0):
        contest.thaw = None


@action
def release_freeze(tx: Transaction, contest_id: int) -> None:
    """Lets a held freeze move to where the times put it, which shows the results in between."""
    contest = lock_contest(tx, contest_id)
    contest.held_freeze = contest.shelved_freeze = None
    tx.session.execute(update(Participation).filter_by(contest_id=contest_id).values(freezes=None))
    reschedule(tx, contest, contest.schedule)
    tx.audit(contest_id, "Released the held freeze")
    log_contest(tx, contest)


@action
def set_window(
    tx: Transaction, contest_id: int, team: str, changes: Mapping[str, int] | None
) -> None:
    """Changes these fields of the team's `Window`. With None, it has the contest's times again."""
    contest = lock_for_change(tx, contest_id)
    participation = find_part(tx, Participation, contest_id, team)
    window = Window() if changes is None else (participation.window or Window())._replace(**changes)
    if window.start and window.start < (contest.start or 0):
        raise RefusedError("A team's window cannot start before the contest does.")
    if window.duration == 0:
        raise RefusedError("A team's window must last more than 0:00:00.")
    earlier = select(func.min(Submission.number)).filter_by(participation_id=participation.id)
    earlier = earlier.where(Submission.time.between(contest.start or 0, (window.start or 0) - 1))
    if number := tx.session.scalar(earlier):
        raise RefusedError(f"The team made submission {number} before that start.")
    participation.window = None if window == Window() else window
    if participation.window is None:
        participation.starts = participation.freezes = participation.ends = None
    reschedule(tx, contest, contest.schedule)
    tx.log(EventKind.TEAM, team, contest_id)
    own = contest.schedule.for_window(window)
    since = f" from {format_instant(window.start)}" if window.start else ""
    tx.audit(contest_id, f"Gave team {team} {format_span(own.duration, fraction=False)}{since}")
    log_contest(tx, contest)


@action
def cut_outage(tx: Transaction, contest_id: int, begin: int, end: int) -> None:
    """Contest time stands still in between, so the freeze and the end come later."""
    contest = lock_for_change(tx, contest_id)
    if not 0 < end - begin <= MAX_OUTAGE:
        raise RefusedError("An outage must end after it begins, and within a week.")
    if not (contest.start or begin + 1) <= begin < (contest.schedule.last_end or 0):
        raise RefusedError("An outage must begin during the contest.")
    if any(begin < other_end and other < end for other, other_end in contest.outages):
        raise RefusedError("That overlaps an outage which is already cut out.")
    before = contest.schedule
    contest.outages = tuple(sorted([*contest.outages, (begin, end)]))
    tx.audit(contest_id, f"Cut out the time from {format_instant(begin)} to {format_instant(end)}")
    reschedule(tx, contest, before)
    log_contest(tx, contest)


@action
def restore_outage(tx: Transaction, contest_id: int, begin: int) -> None:
    contest = lock_for_change(tx, contest_id)
    kept = tuple(outage for outage in contest.outages if outage[0] != begin)
    if kept == contest.outages:
        raise NotFoundError("No outage begins at that time.")
    before, contest.outages = contest.schedule, kept
    tx.audit(contest_id, f"Restored the time that was cut out from {format_instant(begin)}")
    reschedule(tx, contest, before)
    log_contest(tx, contest)

"""Changing when a contest starts, freezes, ends and thaws."""

from collections.abc import Mapping

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_contest, lock_for_change, log_contest, refuse_if_final
from domserver.actions.scheduling import reschedule
from domserver.clock import SECOND
from domserver.errors import ConflictError, ForbiddenError, RefusedError
from domserver.formats.times import MAX_SPAN, format_instant, format_span
from domserver.storage.models.contests import Contest
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation
from domserver.storage.unfinished import in_time
from domserver.storage.writing import Transaction

# Some of start, duration, freeze_duration and thaw.
Changes = Mapping[str, int | None]

START_NOTICE = 30 * SECOND  # what the Contest API demands


class UnconfirmedError(ConflictError):
    """The same request passes with `force`."""


def move_times(tx: Transaction, contest: Contest, changes: Changes, force: bool) -> None:
    """Every change of these times goes through here. The caller logs it."""
    before = contest.schedule
    keeps_all = changes.get("start", before.start) == before.start and (
        (changes.get("duration") or before.duration) >= before.duration
    )
    counted = set() if keeps_all or force else _counted(tx, contest)
    for name, value in changes.items():
        setattr(contest, name, value)
    if not 0 < (contest.duration or 0) <= MAX_SPAN:
        raise RefusedError(f"A contest lasts from 0:00:01 to {format_span(MAX_SPAN, False)}.")
    if (contest.freeze_duration or 0) > contest.duration:
        raise RefusedError("The freeze cannot last longer than the contest.")
    if contest.start:
        contest.countdown_pause = None
    if "thaw" not in changes and contest.thaw and contest.thaw > tx.now:
        end = contest.schedule.end
        contest.thaw = end and before.end and contest.thaw + max(0, end - before.end)
    reschedule(tx, contest, before)
    if counted and (lost := len(counted - _counted(tx, contest))):
        raise UnconfirmedError(
            f"With those times, {lost} submission{'s' * (lost > 1)} would no longer count."
        )


def _counted(tx: Transaction, contest: Contest) -> set[int]:
    tx.session.flush()
    query = select(Submission.id).join(Participation).where(Submission.contest_id == contest.id)
    return set(tx.session.scalars(query.where(in_time(contest.schedule))))


def change_times(tx: Transaction, contest: Contest, changes: Changes, force: bool = False) -> None:
    """For what an admin has typed, which may be a slip."""
    changes = {name: value for name, value in changes.items() if getattr(contest, name) != value}
    if not changes:
        return
    if changes.keys() - {"thaw"}:
        refuse_if_final(contest)
    start, thaw = changes.get("start"), changes.get("thaw")
    if start and start < tx.now - SECOND and not (force or contest.schedule.state(tx.now).started):
        raise UnconfirmedError("That start has passed, so the problems would show at once.")
    move_times(tx, contest, changes, force)
    if thaw and not (contest.start and thaw >= (contest.schedule.last_end or 0)):
        raise ForbiddenError("The thaw must come after the contest's end.")
    if thaw and thaw < tx.now and not force:
        raise UnconfirmedError("That thaw has passed, so the frozen results would show at once.")
    said = (f"the {name.replace('_', ' ')} to {_text(name, it)}" for name, it in changes.items())
    tx.audit(contest.id, f"Set {', '.join(said)}")
    log_contest(tx, contest)


def _text(name: str, value: int | None) -> str:
    if value is None:
        return "none"
    return format_span(value, fraction=False) if "duration" in name else format_instant(value)


@action
def start_now(tx: Transaction, contest_id: int) -> None:
    contest = lock_for_change(tx, contest_id)
    if contest.schedule.state(tx.now).started:
        raise ConflictError("The contest has started already.")
    change_times(tx, contest, {"start": tx.now // SECOND * SECOND})


@action
def delay_start(tx: Transaction, contest_id: int, span: int, force: bool = False) -> None:
    contest = lock_for_change(tx, contest_id)
    if contest.start is None:
        raise ConflictError("The contest has no start to delay.")
    change_times(tx, contest, {"start": contest.start + span}, force)


@action
def extend(tx: Transaction, contest_id: int, span: int, force: bool = False) -> None:
    """The freeze comes that much later, unless it has begun."""
    contest = lock_for_change(tx, contest_id)
    if contest.schedule.state(tx.now).ended and not force:
        raise UnconfirmedError("The contest has ended. Submissions that came too late may count.")
    change_times(tx, contest, {"duration": contest.duration + span})


@action
def freeze_now(tx: Transaction, contest_id: int) -> None:
    contest = lock_for_change(tx, contest_id)
    state = contest.schedule.state(tx.now)
    left = contest.duration - contest.schedule.contest_time(tx.now) // SECOND * SECOND
    if state.frozen:
        raise ConflictError("The freeze has begun already.")
    if not state.started or left <= 0:
        raise ConflictError("The scoreboard can be frozen only while the contest runs.")
    change_times(tx, contest, {"freeze_duration": left})


@action
def end_now(tx: Transaction, contest_id: int, force: bool = False) -> None:
    """A freeze that has begun keeps its instant, and one that has not is dropped."""
    contest = lock_for_change(tx, contest_id)
    schedule = contest.schedule
    if not (schedule.start or tx.now + 1) <= tx.now < (schedule.end or 0):
        raise ConflictError("The contest is not running.")
    newest = select(Submission.time).filter_by(contest_id=contest_id)
    last = tx.session.scalar(newest.order_by(Submission.number.desc()).limit(1)) or 0
    # One of this very millisecond still counts.
    duration = max(1, schedule.contest_time(tx.now + (last == tx.now)))
    frozen = schedule.state(tx.now).frozen
    freeze = duration - schedule.contest_time(frozen) if frozen else 0
    change_times(tx, contest, {"duration": duration, "freeze_duration": freeze or None}, force)


@action
def set_start(
    tx: Transaction, contest_id: int, start: int | None, pause: int | None, force: bool = False
) -> None:
    """By the Contest API's rules. `pause` is what is left of a countdown that stands still."""
    contest = lock_for_change(tx, contest_id)
    if start and pause is not None:
        raise RefusedError("The countdown can be paused only without a start.")
    if not force and any(it and it < tx.now + START_NOTICE for it in (contest.start, start)):
        raise ForbiddenError("Both the old and the new start must be 30 seconds away or more.")
    # Even a forced start takes no submission out of the contest.
    move_times(tx, contest, {"start": start}, force=False)
    contest.countdown_pause = pause
    tx.audit(contest_id, f"Set the start to {_text('start', start)}")
    log_contest(tx, contest)


@action
def set_thaw(tx: Transaction, contest_id: int, thaw: int) -> int:
    """Returns when it thaws, which is now if the time has passed."""
    contest = lock_contest(tx, contest_id)
    if contest.schedule.state(tx.now).thawed:
        raise ForbiddenError("The scoreboard is thawed already.")
    is_after_the_end = thaw >= (contest.schedule.last_end or 0)
    change_times(tx, contest, {"thaw": max(thaw, tx.now) if is_after_the_end else thaw})
    return max(thaw, tx.now)

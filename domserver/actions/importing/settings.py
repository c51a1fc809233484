"""A contest's names, times and options, from its package."""

import msgspec
from sqlalchemy import select

from domserver.actions.importing.rows import ContestImport, assign
from domserver.actions.timing import move_times
from domserver.errors import ConflictError
from domserver.formats.contest_settings import ContestRecord
from domserver.options import Options
from domserver.scoring.judgement_types import JudgementType, judgement_types
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict


def find_contest(tx: Transaction, name: str, even_absent: bool = False) -> Contest | None:
    query = select(Contest).filter_by(external_id=name).with_for_update(key_share=True)
    contest = tx.session.scalar(query)
    if contest and contest.is_absent and not even_absent:
        raise ConflictError(
            f"An import of {name} is under way, or was cut short. Import it again, or delete it."
        )
    return contest


def sync_settings(
    tx: Transaction,
    stored: Contest | None,
    record: ContestRecord,
    types: list[JudgementType],
    force: bool = False,
) -> ContestImport:
    """`force` lets new times take submissions out of the contest."""
    schedule = record.schedule
    times = (schedule.start, schedule.duration, schedule.freeze_duration)
    contest = stored or Contest(
        external_id=record.id,
        options=Options(),
        start=schedule.start,
        duration=schedule.duration,
        freeze_duration=schedule.freeze_duration,
        imported_times=times,
        countdown_pause=record.countdown_pause,
    )
    given = {kind.id: kind for kind in types}
    implied = {"compile_error_penalty": given[Verdict.CE].penalty} if Verdict.CE in given else {}
    options = msgspec.structs.replace(contest.options, **(implied | record.options))
    own = judgement_types(options)
    changed = assign(
        contest,
        name=record.name,
        formal_name=record.formal_name,
        options=options,
        imported_judgement_types=tuple(
            kind
            for name, kind in given.items()
            if name not in own or (name != Verdict.CE and kind.outcome != own[name].outcome)
        )
        or contest.imported_judgement_types
        or (),
    )
    tx.session.add(contest)
    tx.session.flush()
    target, before = ContestImport(tx, contest), contest.schedule
    moved = _moved_times(contest, times)
    if "start" in moved or "duration" in moved:
        moved["thaw"] = None  # one from a rehearsal must not carry over to new times
    if schedule.thaw:
        moved["thaw"] = schedule.thaw
    move_times(tx, contest, moved, force)
    contest.imported_times = times
    if (contest.start, contest.duration, contest.freeze_duration) != times and schedule.start:
        target.faults.note("contest", "it keeps the times that were set on this server")
    if contest.held_freeze:
        target.faults.note(
            "contest",
            "its freeze has begun, and stays where it is. `contests release-freeze` moves it",
        )
    if changed or contest.schedule != before:
        tx.log(EventKind.CONTEST, record.id, contest.id)
    return target


def _moved_times(contest: Contest, times: tuple[int | None, ...]) -> dict[str, int | None]:
    """Only what the package has changed itself, so that it does not undo a delayed start."""
    names = ("start", "duration", "freeze_duration")
    last = contest.imported_times or [getattr(contest, name) for name in names]
    return {
        name: value
        for name, value, was in zip(names, times, last, strict=True)
        if value not in (was, getattr(contest, name)) and (value or name != "start")
    }

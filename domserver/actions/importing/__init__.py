"""Loads a contest package, all or nothing. Loading it again brings the contest in line with it."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import log_phase, refuse_if_final
from domserver.actions.importing.history import sync_history
from domserver.actions.importing.passwords import Password, prepare_password, stored_hashes
from domserver.actions.importing.problems import blobs_of, sync_languages, sync_problems
from domserver.actions.importing.roster import sync_roster
from domserver.actions.importing.rows import ContestImport, assign
from domserver.actions.scheduling import reschedule
from domserver.actions.versions import queue_verification
from domserver.formats.contest_package import ContestPackage
from domserver.options import Options
from domserver.progress import Progress, silently
from domserver.scoring.judgement_types import judgement_types
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.verdicts import Verdict


class Imported(NamedTuple):
    changes: int
    notes: list[str]


class _RehearsedError(Exception):
    """Rolls back an import that would have worked."""


def import_contest(
    package: ContestPackage,
    reset_passwords: bool = False,
    progress: Progress = silently,
) -> Imported:
    """Raises PackageError if the package conflicts with what is stored."""
    accounts = package.roster.accounts
    hashes = stored_hashes()
    store = current_store().blobs
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        prepared = pool.map(lambda it: prepare_password(it, hashes, reset_passwords), accounts)
        passwords = list(progress(prepared, len(accounts), "Hashing passwords"))
        # Blobs must be there before the commit, but a refused package must leave none.
        with suppress(_RehearsedError):
            _apply(package, passwords, rehearse=True)
        blobs: dict[str, Path | bytes] = {}
        for problem in package.problems:
            blobs |= blobs_of(problem.content)
        list(progress(pool.map(store.put, blobs, blobs.values()), len(blobs), "Storing files"))
    store.sync()
    return _apply(package, passwords, rehearse=False)


@action
def _apply(
    tx: Transaction, package: ContestPackage, passwords: list[Password], rehearse: bool
) -> Imported:
    stored = tx.session.scalar(
        select(Contest).filter_by(external_id=package.contest.id).with_for_update(key_share=True)
    )
    before = stored.schedule if stored else package.contest.schedule
    target = ContestImport(tx, _sync_contest(tx, stored, package))
    with tx.session.no_autoflush:
        sync_languages(target, package.languages)
        renewed = sync_problems(target, package.problems, rehearse)
        sync_roster(target, package.roster, passwords)
    target.faults.raise_any()
    contest = target.contest
    if rehearse and not (contest.last_submission_number or contest.finalized):
        raise _RehearsedError  # nothing below can refuse it
    for problem in renewed:
        queue_verification(tx, problem)
    reschedule(tx, contest, before)
    if contest.held_freeze:
        target.faults.note(
            "contest",
            "its freeze has begun, and stays where it is. `contests release-freeze` moves it",
        )
    if package.history.submissions:
        sync_history(target, package.history, rehearse)
        target.faults.raise_any()
    if any(change.kind is not EventKind.ACCOUNT for change in tx.changes):
        refuse_if_final(contest)
    contest.finalized = contest.finalized or package.contest.schedule.finalized
    log_phase(tx, contest)
    if rehearse:
        raise _RehearsedError
    return Imported(len(tx.changes), package.notes + target.faults.notes)


def _sync_contest(tx: Transaction, stored: Contest | None, package: ContestPackage) -> Contest:
    record, schedule = package.contest, package.contest.schedule
    contest = stored or Contest(external_id=record.id, options=Options())
    given = {kind.id: kind for kind in package.judgement_types}
    implied = {"compile_error_penalty": given[Verdict.CE].penalty} if Verdict.CE in given else {}
    options = msgspec.structs.replace(contest.options, **(implied | record.options))
    own = judgement_types(options)
    # A thaw from a rehearsal must not carry over to new times.
    same_times = (contest.start, contest.duration) == (schedule.start, schedule.duration)
    changed = assign(
        contest,
        name=record.name,
        formal_name=record.formal_name,
        start=schedule.start,
        duration=schedule.duration,
        freeze_duration=schedule.freeze_duration,
        thaw=schedule.thaw or (contest.thaw if same_times else None),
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
    if changed:
        tx.log(EventKind.CONTEST, record.id, contest.id)
    return contest

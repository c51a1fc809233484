"""Loads a contest package, all or nothing. Loading it again brings the contest in line with it."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from domserver.actions import action
from domserver.actions.contests import log_phase, refuse_if_final
from domserver.actions.importing.history import sync_history
from domserver.actions.importing.passwords import Password, prepare_password, stored_hashes
from domserver.actions.importing.problems import store_files, sync_languages, sync_problems
from domserver.actions.importing.roster import sync_roster
from domserver.actions.importing.settings import find_contest, sync_settings
from domserver.actions.scheduling import reschedule
from domserver.actions.versions import queue_verification
from domserver.formats.contest_package import ContestPackage
from domserver.progress import Progress, silently
from domserver.storage.models.log import EventKind
from domserver.storage.writing import Transaction


class Imported(NamedTuple):
    changes: int
    notes: list[str]
    summary: str


class _RehearsedError(Exception):
    """Rolls back an import that would have worked."""


def import_contest(
    package: ContestPackage,
    reset_passwords: bool = False,
    progress: Progress = silently,
    force: bool = False,
) -> Imported:
    """Raises PackageError if the package conflicts with what is stored."""
    accounts = package.roster.accounts
    hashes = stored_hashes()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        prepared = pool.map(lambda it: prepare_password(it, hashes, reset_passwords), accounts)
        passwords = list(progress(prepared, len(accounts), "Hashing passwords"))
    # Blobs must be there before the commit, but a refused package must leave none.
    with suppress(_RehearsedError):
        _apply(package, passwords, force, rehearse=True)
    store_files((problem.content for problem in package.problems), {}, progress)
    return _apply(package, passwords, force, rehearse=False)


@action
def _apply(
    tx: Transaction, package: ContestPackage, passwords: list[Password], force: bool, rehearse: bool
) -> Imported:
    stored = find_contest(tx, package.contest.id)
    target = sync_settings(tx, stored, package.contest, package.judgement_types, force)
    with tx.session.no_autoflush:
        sync_languages(target, package.languages)
        renewed = sync_problems(target, package.problems, rehearse, {})
        sync_roster(target, package.roster, passwords)
    target.faults.raise_any()
    contest = target.contest
    if rehearse and not (contest.last_submission_number or contest.finalized):
        raise _RehearsedError  # nothing below can refuse it
    for problem in renewed:
        queue_verification(tx, problem)
    reschedule(tx, contest, contest.schedule)
    if package.history.submissions:
        sync_history(target, package.history, rehearse)
        target.faults.raise_any()
    if any(change.kind is not EventKind.ACCOUNT for change in tx.changes):
        refuse_if_final(contest)
    contest.finalized = contest.finalized or package.contest.schedule.finalized
    log_phase(tx, contest)
    if rehearse:
        raise _RehearsedError
    if tx.changes:
        tx.audit(contest.id, f"Imported a package with {package.summary}")
    outcome = "Imported" if tx.changes else "Nothing changed in"
    summary = f"{outcome} {contest.external_id}: {package.summary}."
    return Imported(len(tx.changes), package.notes + target.faults.notes, summary)

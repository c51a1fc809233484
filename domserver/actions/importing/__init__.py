"""Loads a contest package, or none of it. Loading it again brings the contest in line with it."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from domserver.actions import action
from domserver.actions.contests import lock_contest, log_contest, log_phase, refuse_if_final
from domserver.actions.importing import archive
from domserver.actions.importing.history import Missing, find_missing, store_history
from domserver.actions.importing.passwords import Password, prepare_password, stored_hashes
from domserver.actions.importing.problems import store_files, sync_languages, sync_problems
from domserver.actions.importing.roster import sync_roster
from domserver.actions.importing.rows import assign
from domserver.actions.importing.settings import find_contest, sync_settings
from domserver.actions.scheduling import reschedule
from domserver.actions.versions import queue_verification
from domserver.formats.contest_package import ContestPackage
from domserver.progress import Progress, silently
from domserver.storage.models.log import EventKind
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults


class Imported(NamedTuple):
    changes: int
    notes: list[str]
    summary: str


class _Plan(NamedTuple):
    package: ContestPackage
    passwords: list[Password]
    missing: Missing
    has_more: bool  # than the first transaction stores
    force: bool


class _RehearsedError(Exception):
    """Rolls back an import that would have worked."""


def import_contest(
    package: ContestPackage,
    reset_passwords: bool = False,
    progress: Progress = silently,
    force: bool = False,
) -> Imported:
    """Raises PackageError if the package conflicts with what is stored.

    `force` lets new times take submissions out of the contest.
    """
    faults, name = Faults(), package.contest.id
    missing = find_missing(name, package.history, faults)
    faults.raise_any()
    clarifications = archive.missing_clarifications(name, package.clarifications)
    accounts = package.roster.accounts
    hashes = stored_hashes()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        prepared = pool.map(lambda it: prepare_password(it, hashes, reset_passwords), accounts)
        passwords = list(progress(prepared, len(accounts), "Hashing passwords"))
    plan = _Plan(package, passwords, missing, bool(missing.submissions or clarifications), force)
    # Blobs must be there before the commit, but a refused package must leave none.
    with suppress(_RehearsedError):
        _set_up(plan, rehearse=True)
    store_files((problem.content for problem in package.problems), package.paths, progress)
    key, changes, notes = _set_up(plan, rehearse=False)
    if plan.has_more:
        is_whole = False
        try:
            store_history(key, package.history, missing, progress)
            archive.store_clarifications(key, clarifications)
            is_whole = True
        finally:
            changes += _announce(key, package, is_whole)
    outcome = "Imported" if changes else "Nothing changed in"
    return Imported(changes, package.notes + notes, f"{outcome} {name}: {package.summary}.")


@action
def _set_up(tx: Transaction, plan: _Plan, rehearse: bool) -> tuple[int, int, list[str]]:
    """All but the history. Returns the contest's key, the number of changes, and notes."""
    package = plan.package
    stored = find_contest(tx, package.contest.id, even_absent=True)
    is_new = stored is None or stored.is_absent
    adjustments = package.adjustments if is_new else None
    edits = {name: it.edits for name, it in adjustments.problems.items()} if adjustments else {}
    target = sync_settings(tx, stored, package.contest, package.judgement_types, plan.force)
    with tx.session.no_autoflush:
        sync_languages(target, package.languages)
        renewed = sync_problems(target, package.problems, rehearse, edits)
    sync_roster(target, package.roster, plan.passwords)
    target.faults.raise_any()
    contest = target.contest
    if package.problemset and assign(contest, problemset=package.problemset):
        log_contest(tx, contest)
    if plan.has_more or any(change.kind is not EventKind.ACCOUNT for change in tx.changes):
        refuse_if_final(contest)
    plan.missing.reserve_numbers(contest)
    if rehearse:
        raise _RehearsedError
    for problem in renewed:
        queue_verification(tx, problem)
    if adjustments:
        archive.restore_adjustments(target, adjustments)
    reschedule(tx, contest, contest.schedule)
    if assign(contest, is_absent=is_new and plan.has_more):
        log_contest(tx, contest)
    if not plan.has_more:
        contest.finalized = contest.finalized or package.contest.schedule.finalized
    log_phase(tx, contest)
    if tx.changes or plan.has_more:
        tx.audit(contest.id, f"Imported a package with {package.summary}")
    return contest.id, len(tx.changes), target.faults.notes


@action
def _announce(tx: Transaction, contest_id: int, package: ContestPackage, is_whole: bool) -> int:
    """A new contest stays out of sight until its history is whole."""
    contest = lock_contest(tx, contest_id)
    if is_whole and contest.external_id == package.contest.id:
        contest.is_absent = False
        contest.finalized = package.contest.schedule.finalized
        log_contest(tx, contest)
    tx.log(EventKind.HISTORY, contest.external_id, contest.id)
    tx.log(EventKind.JOB, contest.external_id, contest.id)
    return len(tx.changes)

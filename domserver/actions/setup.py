"""Creating, copying and editing a contest."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import exists, select

from domserver.actions import action
from domserver.actions.contests import lock_contest, lock_for_change, log_contest
from domserver.actions.importing.problems import sync_languages
from domserver.actions.importing.roster import copy_roster
from domserver.actions.importing.rows import ContestImport, assign
from domserver.actions.importing.settings import find_contest
from domserver.actions.timing import Changes, change_times
from domserver.actions.versions import queue_verification
from domserver.clock import HOUR
from domserver.errors import ConflictError, RefusedError
from domserver.formats.contest_package import PROBLEMSET_KINDS
from domserver.options import Options
from domserver.storage.models.contests import Contest, ContestLanguage, ContestPart
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, VerificationResult
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Submission
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import Blob, File

Part = TypeVar("Part", bound=ContestPart)

USUAL_DURATION = 5 * HOUR


class Original(NamedTuple):
    """What a new contest is a copy of. Its options and languages always come along."""

    key: int
    with_problems: bool = True
    with_teams: bool = True


@action
def create_contest(
    tx: Transaction,
    external_id: str,
    name: str,
    times: Changes,
    options: Mapping[str, Any],
    original: Original | None = None,
    force: bool = False,
) -> None:
    if find_contest(tx, external_id):
        raise ConflictError(f"There is a contest with the id {external_id} already.")
    contest = Contest(external_id=external_id, name=name, formal_name=name)
    contest.duration, contest.options = USUAL_DURATION, Options(**options)
    if source := original and lock_contest(tx, original.key):
        for column in ("duration", "freeze_duration", "options"):
            setattr(contest, column, getattr(source, column))
    tx.session.add(contest)
    tx.session.flush()
    copied = f" as a copy of {source.external_id}" if source else ""
    tx.audit(contest.id, f"Created the contest {external_id}{copied}")
    log_contest(tx, contest)
    change_times(tx, contest, times, force)
    if not (original and source):
        sync_languages(ContestImport(tx, contest), dict.fromkeys(all_languages()))
        return
    _copy(tx, ContestLanguage, EventKind.LANGUAGE, source, contest, toolchain=None)
    if original.with_teams:
        copy_roster(tx, source.id, contest.id)
    if original.with_problems:
        contest.problemset = source.problemset
        fresh = {"voided": False, "paused": False}
        for problem in _copy(tx, ContestProblem, EventKind.PROBLEM, source, contest, **fresh):
            if not tx.session.get(VerificationResult, problem.version_id):
                queue_verification(tx, problem)


def _copy(
    tx: Transaction,
    model: type[Part],
    kind: EventKind,
    source: Contest,
    target: Contest,
    **own: Any,
) -> list[Part]:
    rows = select(model.__table__).filter_by(contest_id=source.id).order_by(model.id)
    own |= {"id": None, "contest_id": target.id}
    copies = [model(**(row._asdict() | own)) for row in tx.session.execute(rows)]
    tx.session.add_all(copies)
    for copy in copies:
        tx.log(kind, copy.external_id, target.id)
    return copies


@action
def edit_contest(
    tx: Transaction, contest_id: int, names: Mapping[str, str], times: Changes, force: bool = False
) -> None:
    """`names` may have name and formal_name."""
    contest = lock_contest(tx, contest_id)
    if assign(contest, **names):
        tx.audit(contest_id, f"Named the contest {contest.name}, in full {contest.formal_name}")
        log_contest(tx, contest)
    change_times(tx, contest, times, force)


@action
def choose_languages(tx: Transaction, contest_id: int, chosen: Collection[str]) -> None:
    """Of those that can be judged here. Others came with a history or a problem, and stay."""
    target = ContestImport(tx, lock_for_change(tx, contest_id))
    if unknown := sorted(set(chosen) - all_languages().keys()):
        raise RefusedError(f"There is no language {unknown[0]!r}: {', '.join(all_languages())}.")
    if not chosen:
        raise RefusedError("Choose at least one language.")
    rows = target.rows(ContestLanguage)
    others = {name: row.name for name, row in rows.items() if name not in all_languages()}
    used = select(Submission.language).filter_by(contest_id=contest_id).distinct()
    if dropped := rows.keys() - {*chosen, *others}:
        busy = set(tx.session.scalars(used))
        for name in sorted(dropped):
            has_jobs = select(exists().where(Job.contest_language_id == rows[name].id))
            if name in busy or tx.session.scalar(has_jobs):
                raise ConflictError(f"{all_languages()[name].name} has submissions, so it stays.")
    sync_languages(target, dict.fromkeys(chosen) | others)
    if tx.changes:
        tx.audit(contest_id, f"Chose the languages {', '.join(chosen)}")


def set_problemset(contest_id: int, path: Path | None, filename: str = "") -> None:
    """All statements in one document. None removes it."""
    file = None
    if path:
        if (kind := Path(filename).suffix.lower()) not in PROBLEMSET_KINDS:
            raise RefusedError(f"A problem set's name ends in {', '.join(PROBLEMSET_KINDS)}.")
        file = File(f"problemset{kind}", store_file(path))
    _set_problemset(contest_id, file)


def store_file(path: Path) -> Blob:
    blob = Blob.of_file(path)
    current_store().blobs.put(blob.sha256, path)
    current_store().blobs.sync()
    return blob


@action
def _set_problemset(tx: Transaction, contest_id: int, file: File | None) -> None:
    contest = lock_contest(tx, contest_id)
    contest.problemset = file
    tx.audit(contest_id, f"{'Uploaded' if file else 'Removed'} the problem set")
    log_contest(tx, contest)


@action
def note_export(tx: Transaction, contest_id: int) -> None:
    tx.audit(contest_id, "Exported the contest")

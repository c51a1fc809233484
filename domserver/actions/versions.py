"""New versions of a contest's problem, and their verification by the judgehosts."""

from typing import Any, NamedTuple

import msgspec
from sqlalchemy import delete, select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.alerts import clear_alert, raise_alert
from domserver.actions.contests import lock_contest, lock_for_change
from domserver.edits import Edits
from domserver.errors import RefusedError
from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion, VerificationResult
from domserver.storage.models.problems import Problem as ProblemIdentity
from domserver.storage.models.queue import Job, Lane
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.checks import Checks
from judgehost.contract.problem import Blob, LanguageLimits, Problem
from judgehost.contract.verification import Verification


class Origin(NamedTuple):
    """The blobs that an import made of a package."""

    imported: str
    upload: str
    checks: str | None  # None: it has nothing to verify

    @classmethod
    def of(cls, version: ProblemVersion) -> "Origin":
        return cls(version.imported, version.upload, version.imported_checks or version.checks)


def new_version(
    tx: Transaction, identity: ProblemIdentity, origin: Origin, edited: Problem, checks: Checks
) -> tuple[ProblemVersion, dict[str, bytes]]:
    """Also returns what `store_blobs` must get before the commit."""
    blobs = {Blob.of_bytes(it).sha256: it for it in map(msgspec.json.encode, (edited, checks))}
    manifest, edited_checks = blobs
    held_because = None if edited.tests else "it has no tests"
    if edited.time_limit_is_missing:
        held_because = "it has no time limit, until verification derives one or an admin sets one"
    version = ProblemVersion(
        problem=identity,
        manifest=manifest,
        imported=origin.imported,
        upload=origin.upload,
        checks=origin.checks and edited_checks,
        imported_checks=None if origin.checks == edited_checks else origin.checks,
        created=tx.now,
        held_because=held_because,
        counts_instructions=edited.limits.instructions is not None,
    )
    return version, blobs


def store_blobs(blobs: dict[str, bytes]) -> None:
    for sha256, content in blobs.items():
        current_store().blobs.put(sha256, content)
    current_store().blobs.sync()


def checks_in(blob: str | None) -> Checks:
    return msgspec.json.decode(current_store().blobs.read(blob), type=Checks) if blob else Checks()


def cancel_verification(tx: Transaction, problem: ContestProblem) -> None:
    is_verification = Job.contest_language_id.is_(None)
    tx.session.execute(delete(Job).filter_by(contest_problem_id=problem.id).where(is_verification))
    clear_alert(tx, _cause(problem))


def queue_verification(tx: Transaction, problem: ContestProblem) -> None:
    """In place of one that is under way, whose lease is then lost."""
    tx.session.flush()
    cancel_verification(tx, problem)
    if problem.version.checks:
        # Submissions wait for a time limit that has to be derived, so then it is as urgent.
        lane = Lane.CONTEST if problem.version.held_because else Lane.VERIFY
        tx.session.add(Job(contest_problem_id=problem.id, lane=lane, queued=tx.now))
        tx.log(EventKind.JOB, problem.external_id, problem.contest_id)


@action
def edit_problem(
    tx: Transaction,
    contest_id: int,
    name: str,
    changes: dict[str, Any],
    by_language: dict[str, LanguageLimits],
) -> None:
    """`changes` has fields of `Edits`. Earlier verdicts stand until a rejudge."""
    lock_for_change(tx, contest_id)
    problem = find_part(tx, ContestProblem, contest_id, name)
    for language in by_language:
        find_part(tx, ContestLanguage, contest_id, language)
    edits = msgspec.structs.replace(problem.edits, **changes).with_languages(by_language)
    if edits != problem.edits:
        said = ", ".join(
            f"{field}={getattr(edits, field)}"
            for field in edits.__struct_fields__
            if getattr(edits, field) != getattr(problem.edits, field)
        )
        tx.audit(contest_id, f"Changed the limits of problem {name}: {said}")
    if apply_edits(tx, problem, edits):
        queue_verification(tx, problem)


@action
def verify_again(tx: Transaction, contest_id: int, name: str) -> None:
    lock_contest(tx, contest_id)
    problem = find_part(tx, ContestProblem, contest_id, name)
    if not problem.version.checks:
        raise RefusedError("The package has no jury solution or validator to verify it with.")
    tx.audit(contest_id, f"Had problem {name} verified again")
    queue_verification(tx, problem)


def record_verification(tx: Transaction, job: Job, found: Verification) -> None:
    problem = tx.session.get_one(ContestProblem, job.contest_problem_id)
    if found.time_limit_is_derived and found.time_limit_s:
        apply_edits(
            tx, problem, msgspec.structs.replace(problem.edits, derived_time_s=found.time_limit_s)
        )
    tx.session.flush()
    tx.session.merge(
        VerificationResult(
            version_id=problem.version.id, found=found, judgehost_id=job.judgehost_id, ended=tx.now
        )
    )
    tx.log(EventKind.JOB, problem.external_id, problem.contest_id)
    if not found.is_sound:
        contest = tx.session.scalar(select(Contest.external_id).filter_by(id=problem.contest_id))
        faults = [
            *found.faults,
            *(f"{it.name}: {fault}" for it in found.solutions for fault in it.faults),
        ]
        more = f" There are {len(faults) - 1} more faults." if faults[1:] else ""
        message = f"Problem {problem.label} of {contest} fails its verification. {faults[0]}{more}"
        raise_alert(tx, _cause(problem), message)


def apply_edits(tx: Transaction, problem: ContestProblem, edits: Edits) -> bool:
    """False if the edits make no difference."""
    blobs, current = current_store().blobs, problem.version
    problem.edits = edits
    tx.log(EventKind.PROBLEM, problem.external_id, problem.contest_id)
    origin = Origin.of(current)
    edited, checks = edits.applied_to(blobs.problem(origin.imported), checks_in(origin.checks))
    if edited == blobs.problem(current.manifest):
        return False
    problem.version, made = new_version(tx, current.problem, origin, edited, checks)
    store_blobs(made)
    return True


def _cause(problem: ContestProblem) -> str:
    return f"verification/{problem.id}"

"""Recording suspected copies, and the jury's decisions on them. No check penalises anybody."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import delete, select

from domserver.actions import action
from domserver.actions.adjustments import change_status, find_part, find_submission, ignore
from domserver.actions.contests import lock_contest, lock_for_change
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.similarity.sources import check_source
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.similarity import (
    CaseState,
    Distribution,
    Match,
    Penalties,
    SimilarityCase,
    SimilarityCheck,
    SimilaritySource,
    SourceKind,
)
from domserver.storage.models.submissions import Submission
from domserver.storage.models.teams import Participation, TeamStatus
from domserver.storage.writing import Transaction
from judgehost.contract.text import printable

MAX_NOTE_LENGTH = 4000
MAX_NAME_LENGTH = 200


class Finding(NamedTuple):
    source_id: int | None
    first_id: int | None
    second_id: int
    score: float
    suspicion: float
    distribution: Distribution
    matches: tuple[Match, ...]
    evidence: tuple[str, ...]


@action
def add_sources(
    tx: Transaction,
    contest_id: int,
    problem: str | None,
    kind: SourceKind,
    files: Sequence[tuple[str, bytes]],
) -> None:
    if not files:
        raise RefusedError("Choose a file.")
    if kind is SourceKind.OUTSIDE and not problem:
        raise RefusedError("Choose the problem that the outside source solves.")
    problem_key = find_part(tx, ContestProblem, contest_id, problem).id if problem else None
    for name, content in files:
        name = printable(PurePosixPath(name).name.encode(errors="replace"))[-MAX_NAME_LENGTH:]
        check_source(name, content)
        if not content.strip():
            raise RefusedError(f"{name} is empty.")
        if not PurePosixPath(name).suffix:
            raise RefusedError(f"{name} needs an extension that tells its language, such as .cpp.")
        values = {"contest_id": contest_id, "contest_problem_id": problem_key, "kind": kind}
        tx.session.add(SimilaritySource(**values, name=name, content=content))
        _tell(tx, contest_id, f"Added {name} to the similarity check, as {kind} code")


@action
def remove_source(tx: Transaction, contest_id: int, source_id: int) -> None:
    """Its cases go with it."""
    lock_contest(tx, contest_id)
    source = tx.session.get(SimilaritySource, source_id)
    if not source or source.contest_id != contest_id:
        raise NotFoundError(f"There is no source {source_id}.")
    confirmed = select(SimilarityCase.id).filter_by(source_id=source_id, state=CaseState.CONFIRMED)
    if case_id := tx.session.scalar(confirmed.limit(1)):
        raise ConflictError(f"Case {case_id} is confirmed, and rests on {source.name}.")
    tx.session.delete(source)
    _tell(tx, contest_id, f"Removed {source.name} from the similarity check")


@action
def begin_check(tx: Transaction, contest_id: int) -> int:
    check = SimilarityCheck(contest_id=contest_id, started=tx.now)
    tx.session.add(check)
    tx.session.flush()
    return check.id


@action
def record_findings(
    tx: Transaction, contest_id: int, check_id: int, findings: Sequence[Finding]
) -> None:
    """A pair that has a case keeps it. Once decided, a case stays as the jury saw it."""
    lock_contest(tx, contest_id)
    sources = {None, *tx.session.scalars(select(SimilaritySource.id))}
    query = select(SimilarityCase).where(
        SimilarityCase.second_id.in_({it.second_id for it in findings})
    )
    known = {(it.source_id, it.first_id, it.second_id): it for it in tx.session.scalars(query)}
    for finding in (it for it in findings if it.source_id in sources):
        case = known.get(finding[:3]) or SimilarityCase(
            contest_id=contest_id,
            contest_problem_id=finding.distribution.problem_key,
            language=finding.distribution.language,
            state=CaseState.OPEN,
        )
        case.check_id = max(check_id, case.check_id or 0)
        if case.state is CaseState.OPEN:
            for name, value in finding._asdict().items():
                setattr(case, name, value)
        tx.session.add(case)


@action
def end_check(
    tx: Transaction,
    contest_id: int,
    check_id: int,
    submissions: int,
    distributions: Sequence[Distribution],
) -> None:
    """Withdraws the cases that it did not find again, unless somebody has written on them."""
    lock_contest(tx, contest_id)
    check = tx.session.get_one(SimilarityCheck, check_id)
    check.submissions, check.distributions = submissions, tuple(distributions)
    untouched = delete(SimilarityCase).filter_by(contest_id=contest_id, decided=None)
    tx.session.execute(untouched.where(SimilarityCase.check_id < check_id))
    _tell(tx, contest_id, f"Checked {submissions} submissions for copies")


@action
def decide(tx: Transaction, contest_id: int, case_id: int, state: CaseState, note: str) -> None:
    lock_contest(tx, contest_id)
    case = _case(tx, contest_id, case_id)
    note = printable(note.strip().replace("\r\n", "\n").encode(errors="replace"))
    if not note:
        raise RefusedError("A decision needs a note that says why.")
    if len(note) > MAX_NOTE_LENGTH:
        raise RefusedError(f"A note can have up to {MAX_NOTE_LENGTH:,} characters.")
    if state is case.state:
        raise ConflictError(f"Case {case_id} is {state} already.")
    if case.penalties != Penalties():
        raise ConflictError(f"Undo the penalties of case {case_id} first.")
    case.state, case.note, case.decided_by, case.decided = state, note, tx.actor.name, tx.now
    verb = "Reopened" if state is CaseState.OPEN else state.capitalize()
    _tell(tx, contest_id, f"{verb} similarity case {case_id}: {note}")


@action
def ignore_for_case(
    tx: Transaction, contest_id: int, case_id: int, number: int, ignored: bool
) -> None:
    """Any submission of the case's teams to its problem, since a copy may be sent twice."""
    case, teams = _confirmed(tx, contest_id, case_id)
    submission = find_submission(tx, contest_id, number)
    is_on_problem = submission.contest_problem_id == case.contest_problem_id
    if not is_on_problem or submission.participation_id not in teams:
        raise RefusedError(f"Submission {number} is no part of case {case_id}.")
    if ignored and submission.ignored:
        raise ConflictError(f"Submission {number} is ignored already.")
    if not ignored and number not in case.penalties.ignored:
        raise ConflictError(f"Submission {number} was not ignored for case {case_id}.")
    numbers = case.penalties.ignored
    case.penalties = replace(
        case.penalties, ignored=numbers | {number} if ignored else numbers - {number}
    )
    ignore(tx, submission, ignored)
    _tell_penalty(tx, case, ignored, f"submission {number}")


@action
def disqualify_for_case(
    tx: Transaction, contest_id: int, case_id: int, team_id: str, disqualified: bool
) -> None:
    """Undone, the team has the status again that it had before."""
    case, teams = _confirmed(tx, contest_id, case_id)
    team = find_part(tx, Participation, contest_id, team_id)
    if team.id not in teams:
        raise RefusedError(f"Team {team_id} is no part of case {case_id}.")
    before, is_out = dict(case.penalties.disqualified), team.status is TeamStatus.DISQUALIFIED
    if disqualified and is_out:
        raise ConflictError(f"Team {team_id} is disqualified already.")
    if disqualified:
        before[team_id] = team.status
        change_status(tx, team, TeamStatus.DISQUALIFIED)
    elif not (status := before.pop(team_id, None)):
        raise ConflictError(f"Team {team_id} was not disqualified for case {case_id}.")
    elif is_out:
        change_status(tx, team, status)
    case.penalties = replace(case.penalties, disqualified=before)
    _tell_penalty(tx, case, disqualified, f"team {team_id}")


def _case(tx: Transaction, contest_id: int, case_id: int) -> SimilarityCase:
    case = tx.session.get(SimilarityCase, case_id)
    if not case or case.contest_id != contest_id:
        raise NotFoundError(f"There is no case {case_id}. A later check may have replaced it.")
    return case


def _confirmed(
    tx: Transaction, contest_id: int, case_id: int
) -> tuple[SimilarityCase, set[int | None]]:
    """With the keys of its teams."""
    lock_for_change(tx, contest_id)
    case = _case(tx, contest_id, case_id)
    if case.state is not CaseState.CONFIRMED:
        raise ConflictError(f"Case {case_id} must be confirmed first.")
    sides = Submission.id.in_((case.first_id, case.second_id))
    return case, set(tx.session.scalars(select(Submission.participation_id).where(sides)))


def _tell_penalty(tx: Transaction, case: SimilarityCase, is_given: bool, whom: str) -> None:
    verb = "Penalised" if is_given else "Lifted the penalty on"
    _tell(tx, case.contest_id, f"{verb} {whom} for similarity case {case.id}")


def _tell(tx: Transaction, contest_id: int, text: str) -> None:
    tx.log(EventKind.REVIEW, "similarity", contest_id)
    tx.audit(contest_id, text)

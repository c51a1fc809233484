"""What runners do with balloons. Ids are external, and unchecked."""

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_contest
from domserver.errors import ConflictError
from domserver.storage.models.deliveries import Balloon
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction


@action
def carry(
    tx: Transaction, contest_id: int, team: str, problem: str, device: str, is_delivered: bool
) -> None:
    """Takes or delivers a balloon that `require_balloon` has found."""
    keys = _locked_keys(tx, contest_id, team, problem)
    if (balloon := tx.session.get(Balloon, keys)) is None:
        balloon = Balloon(contest_id=contest_id, **keys)
    elif not is_delivered and (balloon.is_delivered or balloon.device != device):
        raise ConflictError("Another runner has that balloon already.")
    elif balloon.is_delivered == is_delivered:
        return
    balloon.runner, balloon.device = tx.actor.name, device
    balloon.is_delivered, balloon.time = is_delivered, tx.now
    tx.session.add(balloon)
    _note(tx, contest_id, "Delivered" if is_delivered else "Took", team, problem)


@action
def undo(tx: Transaction, contest_id: int, team: str, problem: str, was_delivered: bool) -> None:
    """The balloon waits again, unless it has moved on from the state that the runner saw."""
    balloon = tx.session.get(Balloon, _locked_keys(tx, contest_id, team, problem))
    if balloon is None:
        return
    if balloon.is_delivered != was_delivered:
        raise ConflictError("Another runner has seen to that balloon meanwhile.")
    tx.session.delete(balloon)
    _note(tx, contest_id, "Put back", team, problem)


def _locked_keys(tx: Transaction, contest_id: int, team: str, problem: str) -> dict[str, int]:
    lock_contest(tx, contest_id)
    return {
        "participation_id": find_part(tx, Participation, contest_id, team).id,
        "contest_problem_id": find_part(tx, ContestProblem, contest_id, problem).id,
    }


def _note(tx: Transaction, contest_id: int, verb: str, team: str, problem: str) -> None:
    tx.log(EventKind.BALLOON, team, contest_id)
    tx.audit(contest_id, f"{verb} the balloon of team {team} for problem {problem}")

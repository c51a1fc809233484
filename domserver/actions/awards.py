"""Awards that an admin gives. They are logged as the jury's work, so no public page stirs."""

from collections.abc import Sequence

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_contest
from domserver.errors import NotFoundError, RefusedError
from domserver.storage.models.awards import GivenAward
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction


@action
def give_award(
    tx: Transaction, contest_id: int, name: str, citation: str, teams: Sequence[str]
) -> None:
    """Replaces the one with this id, if there is one."""
    lock_contest(tx, contest_id)
    known = select(Participation.external_id).filter_by(contest_id=contest_id)
    if unknown := set(teams).difference(tx.session.scalars(known)):
        raise RefusedError(f"The contest has no team {min(unknown)!r}.")
    award = _lookup(tx, contest_id, name) or GivenAward(contest_id=contest_id, external_id=name)
    award.citation, award.team_ids = citation, tuple(dict.fromkeys(teams))
    tx.session.add(award)
    tx.log(EventKind.REVIEW, name, contest_id)
    tx.audit(contest_id, f"Gave the award {name} to {', '.join(award.team_ids) or 'no team'}")


@action
def withdraw_award(tx: Transaction, contest_id: int, name: str) -> None:
    lock_contest(tx, contest_id)
    if (award := _lookup(tx, contest_id, name)) is None:
        raise NotFoundError(f"No award {name!r} was given.")
    tx.session.delete(award)
    tx.log(EventKind.REVIEW, name, contest_id)
    tx.audit(contest_id, f"Withdrew the award {name}")


def _lookup(tx: Transaction, contest_id: int, name: str) -> GivenAward | None:
    return tx.session.scalar(select(GivenAward).filter_by(contest_id=contest_id, external_id=name))

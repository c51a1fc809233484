"""Printouts, for the print staff and for the team that sent them."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, select

from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.storage.base import db
from domserver.storage.models.deliveries import Printout, PrintState, version_of
from domserver.storage.models.teams import Participation

_FINISHED = (PrintState.PRINTED, PrintState.DISCARDED)


class PrintoutView(NamedTuple):
    team_id: str
    team_label: str
    team_name: str
    seat: str | None
    key: int
    filename: str
    pages: int
    time: int
    state: PrintState
    changed: int
    handled_by: str | None
    tries: int
    failure: str | None

    @property
    def version(self) -> str:
        return version_of(self.state, self.tries)


def unfinished(contest: ContestView, limit: int | None = None) -> list[PrintoutView]:
    states = [state for state in PrintState if state not in _FINISHED]
    return _printouts(contest, Printout.state.in_(states), Printout.id, limit)


def finished(contest: ContestView, limit: int | None = None) -> list[PrintoutView]:
    return _printouts(contest, Printout.state.in_(_FINISHED), Printout.changed.desc(), limit)


def of_team(contest: ContestView, participation_id: int, limit: int) -> list[PrintoutView]:
    own = Printout.participation_id == participation_id
    return _printouts(contest, own, Printout.id.desc(), limit)


def get_printout(contest: ContestView, key: int) -> PrintoutView:
    if found := _printouts(contest, Printout.id == key, Printout.id, 1):
        return found[0]
    raise NotFoundError(f"The contest has no printout {key}.")


def text_of(printout: PrintoutView) -> str:
    return db.session.scalars(select(Printout.text).filter_by(id=printout.key)).one()


def _printouts(
    contest: ContestView, condition: ColumnElement[bool], order: Any, limit: int | None
) -> list[PrintoutView]:
    query = (
        select(
            Participation.external_id,
            Participation.label,
            func.coalesce(Participation.display_name, Participation.name),
            Participation.location,
            Printout.id,
            *(getattr(Printout, name) for name in PrintoutView._fields[5:]),
        )
        .join_from(Printout, Participation)
        .where(Printout.contest_id == contest.key, condition)
        .order_by(order)
        .limit(limit)
    )
    return list(map(PrintoutView._make, db.session.execute(query)))

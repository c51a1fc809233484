"""Adds, changes and removes a single group or organisation."""

from collections.abc import Mapping
from typing import Any, TypeVar

from sqlalchemy import delete, func, select, update

from domserver.actions import action
from domserver.actions.contests import lock_for_change
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.formats.roster_merging import id_from_name
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import (
    Group,
    Organization,
    Participation,
    memberships,
)
from domserver.storage.writing import Transaction

Named = TypeVar("Named", Group, Organization)

_MODELS: dict[str, Any] = {"group": Group, "organization": Organization}
_DEFAULTS: dict[Any, dict[str, Any]] = {
    Group: {"hidden": False, "ranking": 0, "wins_medals": True},
    Organization: {},
}


def set_columns(row: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    if not values.get("name", True):
        raise RefusedError("The name is missing.")
    changed = {name: value for name, value in values.items() if getattr(row, name) != value}
    for name, value in changed.items():
        setattr(row, name, value)
    return changed


def spelt_out(changed: Mapping[str, Any]) -> str:
    shown = {name: "; ".join(it) if isinstance(it, tuple) else it for name, it in changed.items()}
    return ", ".join(f"{name}={'' if it is None else it}" for name, it in shown.items())


def find_or_make(tx: Transaction, model: type[Named], contest_id: int, name: str) -> Named:
    query = select(model).filter_by(contest_id=contest_id).order_by(model.id)
    found = tx.session.scalar(query.filter_by(external_id=name)) or tx.session.scalar(
        query.where(func.lower(model.name) == func.lower(name))
    )
    return found or _make(tx, model, contest_id, None, name)


def _make(
    tx: Transaction, model: type[Named], contest_id: int, external_id: str | None, name: str
) -> Named:
    taken = set(tx.session.scalars(select(model.external_id).filter_by(contest_id=contest_id)))
    if external_id in taken:
        raise ConflictError(f"The id {external_id} is taken.")
    external_id = external_id or id_from_name(name, taken)
    row = model(contest_id=contest_id, external_id=external_id, name=name, **_DEFAULTS[model])
    tx.session.add(row)
    tx.log(EventKind(model.__name__.lower()), external_id, contest_id)
    return row


@action
def add_part(
    tx: Transaction, contest_id: int, kind: str, part_id: str | None, values: Mapping[str, Any]
) -> str:
    """`kind` is group or organization, here and below. Returns its id."""
    lock_for_change(tx, contest_id)
    part = _make(tx, _MODELS[kind], contest_id, part_id, values["name"])
    set_columns(part, values)
    tx.audit(contest_id, f"Added the {kind} {part.external_id}, {part.name}")
    return str(part.external_id)


@action
def edit_part(
    tx: Transaction, contest_id: int, kind: str, part_id: str, values: Mapping[str, Any]
) -> None:
    if changed := set_columns(_locked_part(tx, contest_id, kind, part_id), values):
        tx.log(EventKind(kind), part_id, contest_id)
        tx.audit(contest_id, f"Changed the {kind} {part_id}: {spelt_out(changed)}")


@action
def remove_part(tx: Transaction, contest_id: int, kind: str, part_id: str) -> None:
    """Its teams stay."""
    part = _locked_part(tx, contest_id, kind, part_id)
    its = Participation.organization_id == part.id
    leaving: Any = update(Participation).where(its).values(organization_id=None)
    if kind == "group":
        its = Participation.groups.any(Group.id == part.id)
        leaving = delete(memberships).where(memberships.c.group_id == part.id)
    for team in tx.session.scalars(select(Participation.external_id).where(its)):
        tx.log(EventKind.TEAM, team, contest_id)
    tx.session.execute(leaving)
    tx.session.delete(part)
    tx.log(EventKind(kind), part_id, contest_id)
    tx.audit(contest_id, f"Removed the {kind} {part_id}, {part.name}")


def _locked_part(tx: Transaction, contest_id: int, kind: str, part_id: str) -> Any:
    lock_for_change(tx, contest_id)
    query = select(_MODELS[kind]).filter_by(contest_id=contest_id, external_id=part_id)
    if found := tx.session.scalar(query):
        return found
    raise NotFoundError(f"The contest has no {kind} {part_id!r}.")

"""Brings a contest's rows in line with a package, logging only what differs."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute
from sqlalchemy.orm.interfaces import ORMOption

from domserver.storage.base import Base
from domserver.storage.models.contests import Contest, ContestPart
from domserver.storage.models.log import EventKind
from domserver.storage.models.submissions import Submission
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults

Part = TypeVar("Part", bound=ContestPart)


def assign(row: Base, **values: Any) -> bool:
    """True if anything changed."""
    changed = {name: value for name, value in values.items() if getattr(row, name) != value}
    for name, value in changed.items():
        setattr(row, name, value)
    return bool(changed)


@dataclass(frozen=True)
class ContestImport:
    tx: Transaction
    contest: Contest
    faults: Faults = field(default_factory=Faults)

    def rows(self, model: type[Part], *options: ORMOption) -> dict[str, Part]:
        query = select(model).filter_by(contest_id=self.contest.id).options(*options)
        return {row.external_id: row for row in self.tx.session.scalars(query)}

    def put(
        self, kind: EventKind, rows: dict[str, Part], model: type[Part], name: str, /, **values: Any
    ) -> None:
        is_new = name not in rows
        if is_new:
            rows[name] = model(contest_id=self.contest.id, external_id=name)
            self.tx.session.add(rows[name])
        if assign(rows[name], **values) or is_new:
            self.tx.log(kind, name, self.contest.id)

    def drop_others(
        self,
        kind: EventKind,
        rows: dict[str, Part],
        kept: Container[str],
        used_by: tuple[InstrumentedAttribute[Any], str] | None = None,
    ) -> None:
        """`used_by` pairs a column of submissions with the attribute that it refers to."""
        others = [name for name in rows if name not in kept]
        used: set[Any] = set()
        if others and used_by:
            query = select(used_by[0]).where(Submission.contest_id == self.contest.id).distinct()
            used = set(self.tx.session.scalars(query))
        for name in others:
            if used_by and getattr(rows[name], used_by[1]) in used:
                self.faults.add(f"{kind}s", f"{name} is missing, but has submissions. Keep it")
            else:
                self.tx.session.delete(rows.pop(name))
                self.tx.log(kind, name, self.contest.id)
                self.faults.note(f"{kind}s", f"{name} is no longer in the package, and was removed")

"""Finds rows by a part of a name, a page at a time."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Select, func, or_, select, true

from domserver.storage.base import db

T = TypeVar("T")
U = TypeVar("U")

PAGE_SIZE = 100


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    number: int  # from 1
    last: int

    def of(self, items: list[U]) -> "Page[U]":
        return Page(items, self.total, self.number, self.last)


def page_of(query: "Select[*tuple[Any, ...]]", number: int) -> Page[Any]:
    total = db.session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
    last = max(1, -(-(total or 0) // PAGE_SIZE))
    number = min(max(number, 1), last)
    rows = db.session.execute(query.limit(PAGE_SIZE).offset((number - 1) * PAGE_SIZE))
    return Page(list(rows), total or 0, number, last)


def matches(words: str, *columns: Any) -> ColumnElement[bool]:
    if not words:
        return true()
    # SQLite ignores the case of ASCII letters only.
    spellings = {words} if words.isascii() else {words, words.lower(), words.title(), words.upper()}
    return or_(
        *(it.icontains(text, autoescape=True) for it in columns for text in sorted(spellings))
    )

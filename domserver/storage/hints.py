"""What SQLite's planner cannot know without statistics."""

from typing import Any

from sqlalchemy import Boolean, ColumnElement
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Likely(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True


@compiles(_Likely)
def _plainly(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"({compiler.process(element.clauses, **options)})"


@compiles(_Likely, "sqlite")
def _for_sqlite(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely{_plainly(element, compiler, **options)}"


def of_many(equality: ColumnElement[bool]) -> ColumnElement[bool]:
    """SQLite takes any equality on an index for ten rows, and would walk a contest for a team."""
    return _Likely(equality).as_comparison(1, 1)

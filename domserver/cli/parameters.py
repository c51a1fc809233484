"""Arguments that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from domserver.formats.times import parse_instant, parse_span


class _Parsed(click.ParamType[int]):
    def __init__(self, name: str, parse: Callable[[Any], int]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


INSTANT = _Parsed("time", parse_instant)
SPAN = _Parsed("h:mm:ss", parse_span)

undo_option = click.option("--undo", is_flag=True, help="Take it back.")

"""Arguments of the commands on teams and accounts."""

import pkgutil
from collections.abc import Mapping
from typing import Any

import click


class _Late(click.ParamType[Any]):
    """Names its parser, so that help imports none."""

    def __init__(self, name: str, parser: str, may_be_empty: bool = True) -> None:
        self.name = name
        self._parser, self._may_be_empty = parser, may_be_empty

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "" and self._may_be_empty:
            return value
        try:
            return pkgutil.resolve_name(self._parser)(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


TEXT = _Late("text", "judgehost.contract.values:text")
ID = _Late("id", "domserver.formats.listings:identifier", may_be_empty=False)
USERNAME = _Late("username", "domserver.formats.roster:parse_username", may_be_empty=False)
ADDRESS = _Late("address", "domserver.formats.roster:parse_address")
NAMES = _Late("a;b", "domserver.formats.roster:parse_names")

contest_argument = click.argument("contest_id", metavar="CONTEST")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, with None for an empty one."""
    return {name: None if it == "" else it for name, it in options.items() if it is not None}

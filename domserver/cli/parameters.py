"""Arguments that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

import click

from domserver.cli.context import opened_contest
from domserver.formats.standings_text import parse_scores
from domserver.formats.times import parse_instant, parse_span

T = TypeVar("T")


class _Parsed(click.ParamType[T]):
    def __init__(self, name: str, parse: Callable[[Any], T]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> T:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


INSTANT = _Parsed("time", partial(parse_instant, local=True))
SPAN = _Parsed("h:mm:ss", parse_span)
SCORES = _Parsed("scores", parse_scores)
NUMBER = click.IntRange(1, 2**31 - 1)

undo_option = click.option("--undo", is_flag=True, help="Take it back.")


def by_id_or_label(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets the id of its `problem`, whichever was typed."""

    @wraps(command)
    def with_id(contest_id: str, problem: str | None, **others: Any) -> None:
        from domserver.queries.selections import meant_problem_id

        if problem:
            with opened_contest(contest_id) as contest:
                problem = meant_problem_id(contest, problem)
        command(contest_id=contest_id, problem=problem, **others)

    return with_id


def problem_argument(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument("problem")(by_id_or_label(command))


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """The fields of `storage.selection.Selection`."""
    options = (
        click.option("--problem", metavar="ID", help="Or its label."),
        click.option("--team", metavar="ID"),
        click.option("--language", metavar="ID"),
        click.option("--verdict", metavar="ID", help="Such as WA; or REJECTED, or PENDING."),
        click.option("--judgehost", metavar="NAME"),
        click.option("--only", "mark", type=click.Choice(["outdated", "overridden", "ignored"])),
        click.option("--from", "since", type=SPAN, help="On the contest's clock."),
        click.option("--before", "until", type=SPAN),
        click.option("--submission", "number", type=NUMBER, metavar="NUMBER"),
    )
    for option in reversed(options):
        command = option(command)
    return command

"""What every command needs: settings, the store, exit statuses and tables."""

import getpass
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
import msgspec

from domserver.config import ENVIRONMENT_PREFIX, Settings
from domserver.errors import CannotRunError, RefusedError
from judgehost.contract.faults import PackageError
from judgehost.contract.languages import all_languages
from judgehost.contract.settings import SettingsError, load_settings

if TYPE_CHECKING:
    from domserver.queries.contests import ContestView

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")


class Command(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PackageError as error:
            count = len(error.faults)
            click.echo(error, err=True)
            _fail(f"The package has {count} fault{'s' * (count > 1)}. Nothing was changed.", 1)
        except RefusedError as error:
            _fail(str(error), 1)
        except BrokenPipeError:
            raise
        except (SettingsError, CannotRunError, OSError) as error:
            _fail(str(error), 2)


def _fail(message: str, status: int) -> None:
    failure = click.ClickException(message)
    failure.exit_code = status  # type: ignore[misc]
    raise failure


def settings(**flags: Any) -> Settings:
    all_languages()  # so that a site's faulty table is reported now, not in a request
    options = click.get_current_context().find_root().params
    return load_settings(Settings, ENVIRONMENT_PREFIX, options["config"], options | flags)


@contextmanager
def opened_store(chosen: Settings | None = None) -> Iterator[None]:
    from flask import Flask
    from sqlalchemy.exc import OperationalError

    from domserver.auth.actors import act_as
    from domserver.runtime import call_directly
    from domserver.storage.store import open_store
    from domserver.storage.writing import Actor

    app = Flask("domserver")
    open_store(app, chosen or settings(), call_directly)
    with app.app_context():
        act_as(Actor(f"{getpass.getuser()} at a terminal"))
        try:
            yield
        except OperationalError as error:
            raise CannotRunError(f"The database failed: {error.orig}") from None


@contextmanager
def opened_contest(contest_id: str) -> Iterator["ContestView"]:
    from domserver.auth.audience import JURY
    from domserver.queries.contests import get_contest

    with opened_store():
        yield get_contest(contest_id, JURY)


def confirm(question: str, yes: bool) -> None:
    """Before a command destroys or publishes something. `yes` comes from `yes_option`."""
    if not yes:
        click.confirm(question, abort=True, err=True)


def progress_bar(results: Iterator[Any], total: int, title: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return (
        track(results, title, total, console=console, transient=True)
        if console.is_terminal
        else results
    )


def print_rows(rows: Iterable[Mapping[str, Any]], as_json: bool) -> None:
    from rich.console import Console
    from rich.table import Table

    listed = list(rows)
    if as_json:
        click.echo(msgspec.json.encode(listed))
        return
    if not listed:
        click.echo("There are none.", err=True)
        return
    table = Table(box=None, pad_edge=False)
    for name in listed[0]:
        table.add_column(name.replace("_", " ").capitalize(), overflow="fold")
    for row in listed:
        table.add_row(*map(_cell, row.values()))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # one line for each row, for grep
    console.print(table)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else str(value)

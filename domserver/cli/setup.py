"""Commands that create, change and delete a contest."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    opened_store,
    print_rows,
    progress_bar,
    yes_option,
)
from domserver.cli.parameters import SPAN, undo_option
from domserver.errors import RefusedError
from domserver.formats.listings import identifier
from domserver.formats.times import parse_instant, parse_span
from domserver.options import choices_of
from judgehost.contract import values

contest_argument = click.argument("contest_id", metavar="CONTEST")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _time(written: str) -> int:
    return 0 if written == "none" else parse_instant(written, local=True)


def _span(written: str) -> int:
    return 0 if written == "none" else parse_span(written)


def _time_options(command: Callable[..., None]) -> Callable[..., None]:
    for *names, parse, metavar, said in (
        ("--thaw", _time, "TIME", "When the results are published, or none."),
        ("--freeze", "freeze_duration", _span, "H:MM:SS", "How long before the end, or none."),
        ("--duration", parse_span, "H:MM:SS", "How long it lasts."),
        ("--start", _time, "TIME", "Such as '2030-05-17 10:00', in this machine's zone; or none."),
    ):
        command = click.option(*names, type=parse, metavar=metavar, help=said)(command)
    return yes_option(command)


def _changes(times: dict[str, int | None]) -> dict[str, int | None]:
    return {name: value or None for name, value in times.items() if value is not None}


def name_of(written: str) -> str:
    if not (name := values.text(written)):
        raise ValueError("is empty")
    return name


def insisting(attempt: Callable[[bool], Any], yes: bool) -> Any:
    """Asks before it calls `attempt` with force."""
    from domserver.actions.timing import UnconfirmedError

    try:
        return attempt(yes)
    except UnconfirmedError as error:
        confirm(f"{error} Do it anyway?", yes=False)
    return attempt(True)


@click.command()
@click.argument("contest_id", metavar="ID", type=identifier)
@click.argument("name", type=name_of)
@click.option("--scoring", type=click.Choice(choices_of("scoring")), default="icpc")
@_time_options
def create(contest_id: str, name: str, scoring: str, yes: bool, **times: int | None) -> None:
    """Create a contest. Unless told otherwise, it lasts five hours and has no freeze."""
    from domserver.actions.setup import create_contest

    given = (contest_id, name, _changes(times), {"scoring": scoring}, None)
    with opened_store():
        insisting(lambda force: create_contest(*given, force), yes)


@click.command()
@contest_argument
@click.argument("new_id", metavar="ID", type=identifier)
@click.argument("name", type=name_of)
@click.option("--problems/--no-problems", default=True)
@click.option("--teams/--no-teams", default=True, help="Their accounts then work in both.")
@_time_options
def copy(
    contest_id: str,
    new_id: str,
    name: str,
    problems: bool,
    teams: bool,
    yes: bool,
    **times: int | None,
) -> None:
    """Create a contest like CONTEST, without its start and its submissions."""
    from domserver.actions.setup import Original, create_contest

    with opened_contest(contest_id) as contest:
        original, changes = Original(contest.key, problems, teams), _changes(times)
        insisting(lambda force: create_contest(new_id, name, changes, {}, original, force), yes)


@click.command("set")
@contest_argument
@click.option("--name", type=name_of, metavar="TEXT")
@click.option("--formal-name", type=name_of, metavar="TEXT")
@_time_options
def edit(
    contest_id: str, name: str | None, formal_name: str | None, yes: bool, **times: int | None
) -> None:
    """Change a contest's names or times. A freeze that has begun stays where it is."""
    from domserver.actions.setup import edit_contest

    with opened_contest(contest_id) as contest:
        formal_name = formal_name or (name if contest.formal_name == contest.name else None)
        names = {key: it for key, it in (("name", name), ("formal_name", formal_name)) if it}
        insisting(lambda force: edit_contest(contest.key, names, _changes(times), force), yes)


@click.command()
@contest_argument
@yes_option
def start(contest_id: str, yes: bool) -> None:
    """Start the contest now."""
    from domserver.actions.timing import start_now

    with opened_contest(contest_id) as contest:
        confirm("Start the contest, and show the problems?", yes)
        start_now(contest.key)


@click.command()
@contest_argument
@click.argument("span", metavar="H:MM:SS", type=SPAN)
@yes_option
def delay(contest_id: str, span: int, yes: bool) -> None:
    """Put the start off, and the end with it."""
    from domserver.actions.timing import delay_start

    with opened_contest(contest_id) as contest:
        insisting(lambda force: delay_start(contest.key, span, force), yes)


@click.command()
@contest_argument
@click.argument("span", metavar="H:MM:SS", type=SPAN)
@yes_option
def extend(contest_id: str, span: int, yes: bool) -> None:
    """Let the contest last longer. The freeze moves too, unless it has begun."""
    from domserver.actions import timing

    with opened_contest(contest_id) as contest:
        insisting(lambda force: timing.extend(contest.key, span, force), yes)


@click.command()
@contest_argument
def freeze(contest_id: str) -> None:
    """Freeze the scoreboard now."""
    from domserver.actions.timing import freeze_now

    with opened_contest(contest_id) as contest:
        freeze_now(contest.key)


@click.command()
@contest_argument
@yes_option
def end(contest_id: str, yes: bool) -> None:
    """End the contest now. Teams with extra time keep it."""
    from domserver.actions.timing import end_now

    with opened_contest(contest_id) as contest:
        confirm("End the contest?", yes)
        insisting(lambda force: end_now(contest.key, force), yes)


@click.command()
@contest_argument
@click.argument("ids", metavar="[LANGUAGE]...", nargs=-1)
@json_option
def languages(contest_id: str, ids: tuple[str, ...], as_json: bool) -> None:
    """Choose the contest's languages or, without any, show them."""
    from domserver.actions.setup import choose_languages
    from domserver.queries.contests import list_languages

    with opened_contest(contest_id) as contest:
        if ids:
            choose_languages(contest.key, ids)
        else:
            print_rows(({"id": it.id, "name": it.name} for it in list_languages(contest)), as_json)


@click.command()
@contest_argument
@click.argument("file", type=FILE, required=False)
@undo_option
def problemset(contest_id: str, file: Path | None, undo: bool) -> None:
    """Offer FILE, with all statements, to the teams from the start."""
    from domserver.actions.setup import set_problemset

    if bool(file) == undo:
        raise click.UsageError("Give either FILE or --undo.")
    with opened_contest(contest_id) as contest:
        set_problemset(contest.key, file, file.name if file else "")


@click.command()
@contest_argument
@click.option("--with-submissions", is_flag=True, help="Even if it has some.")
@yes_option
def delete(contest_id: str, with_submissions: bool, yes: bool) -> None:
    """Delete a contest for good. Accounts and the audit log stay."""
    from domserver.actions import deleting
    from domserver.actions.timing import UnconfirmedError

    with opened_store():
        key = deleting.key_to_delete(contest_id)
        confirm(f"Delete {contest_id} for good?", yes)
        try:
            deleting.withdraw_contest(key, with_submissions)
        except UnconfirmedError as error:
            raise RefusedError(f"{error} Add --with-submissions if that is meant.") from None
        deleting.erase_contest(key, progress_bar)


CONTEST_COMMANDS = [create, copy, edit, delete, languages, problemset]
CONTEST_COMMANDS += [start, delay, extend, freeze, end]

"""Commands on a problem's package, tests and statement."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    print_rows,
    progress_bar,
    yes_option,
)
from domserver.cli.parameters import problem_argument, undo_option
from domserver.cli.setup import FILE, contest_argument
from domserver.formats.contest_settings import id_from
from domserver.formats.listings import identifier

if TYPE_CHECKING:
    from domserver.queries.problems import ProblemView


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)


@contextmanager
def opened_problem(contest_id: str, problem_id: str) -> Iterator[tuple[int, "ProblemView"]]:
    """With its contest's key."""
    from domserver.auth.audience import JURY
    from domserver.queries.problems import get_problem

    with opened_contest(contest_id) as contest:
        yield contest.key, get_problem(contest, JURY, problem_id)


@contextmanager
def changed_problem(contest_id: str, problem_id: str) -> Iterator[tuple[int, "ProblemView"]]:
    from domserver.queries.problem_files import count_outdated

    with opened_problem(contest_id, problem_id) as opened:
        yield opened
    with opened_problem(contest_id, problem_id) as (_, problem):
        if count := count_outdated(problem):
            said = f"{count:,} verdict{'s' * (count > 1)} on other tests or limits"
            print_notes([f"{problem_id} has {said}. A rejudge of the problem renews them."])


@click.command()
@contest_argument
@click.argument(
    "paths", metavar="PACKAGE...", nargs=-1, required=True, type=click.Path(exists=True)
)
@click.option("--id", "given_id", type=identifier, metavar="ID", help="Else the package's name.")
def upload(contest_id: str, paths: tuple[str, ...], given_id: str | None) -> None:
    """Add problems from zips or folders, or replace those with the same ids."""
    from domserver.actions.importing.pieces import upload_problems

    resolved = (Path(path).resolve() for path in paths)
    packages = {given_id or id_from(it.name if it.is_dir() else it.stem): it for it in resolved}
    if len(packages) < len(paths):
        raise click.UsageError("Two of the packages would have the same id.")
    with opened_contest(contest_id) as contest:
        uploaded = upload_problems(contest.key, packages, progress_bar)
    print_notes(uploaded.notes)
    click.echo(uploaded)


@click.command()
@contest_argument
@problem_argument
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def download(contest_id: str, problem: str, file: Path) -> None:
    """Write the problem to the zip FILE as it was uploaded, without changes made here."""
    from domserver.tasks.exporting.problems import write_problem

    with opened_problem(contest_id, problem) as (_, found):
        write_problem(found, file, progress_bar)


@click.command()
@contest_argument
@problem_argument
@yes_option
def remove(contest_id: str, problem: str, yes: bool) -> None:
    """Remove a problem that has no submissions."""
    from domserver.actions.deleting import remove_problem

    with opened_problem(contest_id, problem) as (key, _):
        confirm(f"Remove {problem}, with the clarifications about it?", yes)
        remove_problem(key, problem)


@click.command()
@contest_argument
@problem_argument
@click.argument("file", type=FILE, required=False)
@click.option("--language", default="en", metavar="CODE", show_default=True)
@undo_option
def statement(contest_id: str, problem: str, file: Path | None, language: str, undo: bool) -> None:
    """Replace the statement with FILE: .pdf, .md, .tex, .html or .txt."""
    from domserver.actions.problem_edits import put_statement, set_statement
    from domserver.queries.problem_files import model_of

    if bool(file) == undo:
        raise click.UsageError("Give either FILE or --undo.")
    with opened_problem(contest_id, problem) as (key, found):
        if file:
            print_notes(put_statement(key, model_of(found), problem, language, file, file.name))
        else:
            set_statement(key, problem, language, None)


@click.group()
def tests() -> None:
    """List and change a problem's tests. Each change makes a new version of the problem."""


@tests.command("list")
@contest_argument
@problem_argument
@json_option
def list_tests(contest_id: str, problem: str, as_json: bool) -> None:
    """List the tests in judging order, and then the removed ones."""
    from domserver.queries.problem_files import get_package, model_of

    with opened_problem(contest_id, problem) as (_, found):
        changed = {it.name: it.verb for it in get_package(found).edits.tests}
        sizes = {it.name: (it.input.size, it.answer.size) for it in model_of(found).tests}
    rows = (
        {"name": name, "input_bytes": size[0], "answer_bytes": size[1], "change": changed.get(name)}
        for name in sizes | changed
        for size in [sizes.get(name, (None, None))]
    )
    print_rows(rows, as_json)


@tests.command()
@contest_argument
@problem_argument
@click.argument("test")
@click.option("--answer", is_flag=True, help="Not the input.")
def show(contest_id: str, problem: str, test: str, answer: bool) -> None:
    """Print a test's input."""
    from domserver.queries.problem_files import get_test, path_of

    with opened_problem(contest_id, problem) as (_, found):
        case = get_test(found, test)
        with path_of(case.answer if answer else case.input).open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


@tests.command()
@contest_argument
@problem_argument
@click.argument("test")
@click.argument("files", metavar="INPUT ANSWER", type=FILE, nargs=2)
def add(contest_id: str, problem: str, test: str, files: tuple[Path, Path]) -> None:
    """Add a test, such as secret/42. It joins the groups of the test before it."""
    from domserver.actions.problem_edits import put_test

    with changed_problem(contest_id, problem) as (key, _):
        print_notes(put_test(key, problem, test, files, is_new=True))


@tests.command()
@contest_argument
@problem_argument
@click.argument("test")
@click.option("--input", "given", type=FILE)
@click.option("--answer", type=FILE)
def replace(
    contest_id: str, problem: str, test: str, given: Path | None, answer: Path | None
) -> None:
    """Replace a test's input, its answer, or both."""
    from domserver.actions.problem_edits import put_test

    with changed_problem(contest_id, problem) as (key, _):
        print_notes(put_test(key, problem, test, (given, answer), is_new=False))


@tests.command("remove")
@contest_argument
@problem_argument
@click.argument("test")
def remove_test(contest_id: str, problem: str, test: str) -> None:
    """Remove a test. `restore` brings it back, if it came with the package."""
    from domserver.actions import problem_edits

    with changed_problem(contest_id, problem) as (key, _):
        problem_edits.remove_test(key, problem, test)


@tests.command()
@contest_argument
@problem_argument
@click.argument("test")
def restore(contest_id: str, problem: str, test: str) -> None:
    """Undo the change of a test."""
    from domserver.actions.problem_edits import restore_test

    with changed_problem(contest_id, problem) as (key, _):
        restore_test(key, problem, test)


PROBLEM_COMMANDS = [upload, download, remove, statement]
COMMANDS = [tests]

"""Commands on a contest's problems."""

from typing import Any

import click

from domserver.cli.context import json_option, opened_contest, print_rows
from domserver.cli.parameters import problem_argument, undo_option
from domserver.cli.problem_files import PROBLEM_COMMANDS, changed_problem
from domserver.cli.setup import name_of
from domserver.formats.problem_records import parse_points, parse_rgb
from judgehost.contract import values
from judgehost.contract.problem import LanguageLimits


@click.group()
def problems() -> None:
    """Upload a contest's problems, list them with their verification, and change them."""


@problems.command("list")
@click.argument("contest_id", metavar="CONTEST")
@json_option
def list_all(contest_id: str, as_json: bool) -> None:
    """List the problems."""
    from domserver.auth.audience import JURY
    from domserver.queries.problems import list_problems
    from domserver.queries.verification import problem_statuses

    with opened_contest(contest_id) as contest:
        statuses = problem_statuses(contest)
        rows = [
            {
                "id": problem.id,
                "label": problem.label,
                "name": problem.name,
                "time_limit": problem.time_limit_s,
                "tests": problem.test_count,
                "verification": statuses[problem.key].state,
                "voided": problem.voided,
            }
            for problem in list_problems(contest, JURY)
        ]
    print_rows(rows, as_json)


@problems.command("set")
@click.argument("contest_id", metavar="CONTEST")
@problem_argument
@click.option("--time-limit", "time_s", type=click.FloatRange(0.001, 3600), metavar="SECONDS")
@click.option("--memory", "memory_mib", type=click.IntRange(1, 1 << 19), metavar="MIB")
@click.option("--language", metavar="ID", help="Set the limits for this language alone, anew.")
@click.option("--time-factor", type=click.FloatRange(0.1, 100), help="With --language.")
@click.option("--lazy/--all-tests", default=None, help="Whether to skip tests that cannot matter.")
@click.option("--small-tests-first/--package-order", default=None)
def set_limits(contest_id: str, problem: str, language: str | None, **options: Any) -> None:
    """Change a problem's limits, or how it is judged. Earlier verdicts stand until a rejudge."""
    from domserver.actions.versions import edit_problem

    changes = {name: value for name, value in options.items() if value is not None}
    by_language = {}
    if language:
        own = {
            name: changes.pop(name)
            for name in ("time_s", "memory_mib", "time_factor")
            if name in changes
        }
        by_language[language] = LanguageLimits(language=language, **own)
    elif "time_factor" in changes:
        raise click.UsageError("--time-factor needs --language.")
    with changed_problem(contest_id, problem) as (key, _):
        edit_problem(key, problem, changes, by_language)


@problems.command()
@click.argument("contest_id", metavar="CONTEST")
@problem_argument
@click.option("--label", type=name_of, metavar="TEXT")
@click.option("--name", type=name_of, metavar="TEXT")
@click.option("--color", type=values.text, metavar="NAME", help="Of its balloon.")
@click.option("--rgb", type=parse_rgb, metavar="#RRGGBB")
@click.option("--points", type=parse_points, metavar="NUMBER")
def describe(contest_id: str, problem: str, **options: Any) -> None:
    """Change a problem's label, name, colour or points."""
    from domserver.actions.problem_edits import arrange_problems

    changes = {name: value for name, value in options.items() if value is not None}
    with opened_contest(contest_id) as contest:
        arrange_problems(contest.key, {problem: changes}, {})


@problems.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("ids", metavar="[PROBLEM]...", nargs=-1)
@click.option("--relabel", is_flag=True, help="Label them A, B, C in the new order.")
def order(contest_id: str, ids: tuple[str, ...], relabel: bool) -> None:
    """Put these problems first, in this order."""
    from domserver.actions.problem_edits import arrange_problems
    from domserver.queries.selections import meant_problem_id

    with opened_contest(contest_id) as contest:
        places = {meant_problem_id(contest, it): place for place, it in enumerate(ids, 1)}
        arrange_problems(contest.key, {}, places, relabel)


@problems.command()
@click.argument("contest_id", metavar="CONTEST")
@problem_argument
def verify(contest_id: str, problem: str) -> None:
    """Have a judgehost verify the problem again."""
    from domserver.actions.versions import verify_again

    with opened_contest(contest_id) as contest:
        verify_again(contest.key, problem)


@problems.command()
@click.argument("contest_id", metavar="CONTEST")
@problem_argument
@undo_option
def void(contest_id: str, problem: str, undo: bool) -> None:
    """Take a problem out of the standings, for everyone."""
    from domserver.actions.adjustments import set_voided

    with opened_contest(contest_id) as contest:
        set_voided(contest.key, problem, not undo)


for command in PROBLEM_COMMANDS:
    problems.add_command(command)

COMMANDS = [problems]

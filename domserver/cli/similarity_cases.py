"""Checking a contest for copies, and deciding its cases."""

from pathlib import Path

import click

from domserver.cli.context import (
    confirm,
    json_option,
    opened_contest,
    print_rows,
    progress_bar,
    yes_option,
)
from domserver.cli.parameters import by_id_or_label, undo_option

_KEY = click.IntRange(1, 2**31 - 1)
_DECISIONS = {"confirm": "confirmed", "dismiss": "dismissed", "reopen": "open"}

contest_argument = click.argument("contest_id", metavar="CONTEST")
case_argument = click.argument("case_id", metavar="CASE", type=_KEY)


@click.group()
def copies() -> None:
    """Find copied solutions in a contest, and decide on them."""


@copies.command()
@contest_argument
def check(contest_id: str) -> None:
    """Compare the contest's submissions. Nobody is penalised."""
    from domserver.tasks.similarity_check import check_contest

    with opened_contest(contest_id):
        outcome = check_contest(contest_id, progress_bar)
    click.echo("\n".join((outcome.message, *outcome.notes)))


@copies.command("list")
@contest_argument
@json_option
def list_cases(contest_id: str, as_json: bool) -> None:
    """List the cases, the most suspicious first."""
    from domserver.queries import similarity

    with opened_contest(contest_id) as contest:
        rows = (
            {
                "case": it.id,
                "state": it.state,
                "problem": it.problem_label,
                "score": round(it.score, 2),
                "first": it.first_name,
                "first_team": it.first_team_id,
                "second": it.second_name,
                "second_team": it.second_team_id,
            }
            for it in similarity.list_cases(contest)
        )
        print_rows(rows, as_json)


@copies.command()
@contest_argument
@case_argument
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
def export(contest_id: str, case_id: int, path: Path) -> None:
    """Write a case as one HTML page."""
    from domserver.queries.similarity import get_case
    from domserver.web.similarity_listing import export_case

    with opened_contest(contest_id) as contest:
        path.write_bytes(export_case(contest, get_case(contest, case_id)))


@copies.command()
@contest_argument
@case_argument
@click.argument("decision", type=click.Choice(list(_DECISIONS)))
@click.option("--note", required=True, help="Why.")
def decide(contest_id: str, case_id: int, decision: str, note: str) -> None:
    """Confirm, dismiss or reopen a case."""
    from domserver.actions import similarity
    from domserver.storage.models.similarity import CaseState

    with opened_contest(contest_id) as contest:
        similarity.decide(contest.key, case_id, CaseState(_DECISIONS[decision]), note)


@copies.command()
@contest_argument
@case_argument
@click.argument("number", metavar="SUBMISSION", type=_KEY)
@undo_option
def ignore(contest_id: str, case_id: int, number: int, undo: bool) -> None:
    """Ignore a submission of a confirmed case."""
    from domserver.actions.similarity import ignore_for_case

    with opened_contest(contest_id) as contest:
        ignore_for_case(contest.key, case_id, number, not undo)


@copies.command()
@contest_argument
@case_argument
@click.argument("team")
@undo_option
@yes_option
def disqualify(contest_id: str, case_id: int, team: str, undo: bool, yes: bool) -> None:
    """Disqualify a team of a confirmed case."""
    from domserver.actions.similarity import disqualify_for_case

    with opened_contest(contest_id) as contest:
        confirm(f"Take team {team} off the scoreboard?", yes or undo)
        disqualify_for_case(contest.key, case_id, team, not undo)


@copies.command()
@contest_argument
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--problem", metavar="ID", help="Given code needs none, and then serves all.")
@click.option("--given", is_flag=True, help="Everybody had this code, so it does not count.")
@by_id_or_label
def add_source(contest_id: str, paths: tuple[Path, ...], problem: str | None, given: bool) -> None:
    """Add outside sources to compare with, such as a leaked solution."""
    from domserver.actions.similarity import add_sources
    from domserver.similarity.sources import read_bytes
    from domserver.storage.models.similarity import SourceKind

    files = [(it.name, read_bytes(it)) for it in paths]
    with opened_contest(contest_id) as contest:
        add_sources(contest.key, problem, SourceKind.GIVEN if given else SourceKind.OUTSIDE, files)


@copies.command()
@contest_argument
@json_option
def sources(contest_id: str, as_json: bool) -> None:
    """List the outside sources and the given code."""
    from domserver.auth.audience import JURY
    from domserver.queries.problems import list_problems
    from domserver.queries.similarity import list_sources

    with opened_contest(contest_id) as contest:
        ids: dict[int | None, str] = {it.key: it.id for it in list_problems(contest, JURY)}
        rows = (
            {"source": it.id, "name": it.name, "kind": it.kind}
            | {"problem": ids.get(it.contest_problem_id)}
            for it in list_sources(contest)
        )
        print_rows(rows, as_json)


@copies.command()
@contest_argument
@click.argument("source_id", metavar="SOURCE", type=_KEY)
def remove_source(contest_id: str, source_id: int) -> None:
    """Remove a source, and its cases."""
    from domserver.actions import similarity

    with opened_contest(contest_id) as contest:
        similarity.remove_source(contest.key, source_id)


COMMANDS = [copies]

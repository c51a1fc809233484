"""Commands on clarifications."""

import click

from domserver.cli.context import json_option, opened_contest, print_rows
from domserver.cli.parameters import by_id_or_label


@click.group()
def clarifications() -> None:
    """List and answer teams' questions, and announce."""


@clarifications.command("list")
@click.argument("contest_id")
@click.option("--open", "only_open", is_flag=True, help="Only questions that wait for the jury.")
@json_option
def list_all(contest_id: str, only_open: bool, as_json: bool) -> None:
    """List the messages, oldest first."""
    from domserver.auth.audience import JURY
    from domserver.formats.times import format_span
    from domserver.queries.clarifications import list_clarifications, open_questions

    with opened_contest(contest_id) as contest:
        found = (open_questions if only_open else list_clarifications)(contest, JURY)
    rows = (
        {
            "id": it.id,
            "time": format_span(it.contest_time, fraction=False),
            "from_team": it.from_team_id,
            "to_team": it.to_team_id,
            "reply_to": it.reply_to_id,
            "about": it.problem_id or it.category,
            "open": it.is_open,
            "claimed_by": it.claimed_by,
            "text": it.text if as_json else _on_one_line(it.text),
        }
        for it in found
    )
    print_rows(rows, as_json)


def _on_one_line(text: str) -> str:
    """A team's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@clarifications.command()
@click.argument("contest_id")
@click.argument("question_id")
@click.argument("text")
@click.option("--all", "to_all", is_flag=True, help="To all teams, quoting the question.")
@click.option("--again", is_flag=True, help="Follow up on a question that is settled.")
def answer(contest_id: str, question_id: str, text: str, to_all: bool, again: bool) -> None:
    """Answer a question, and print the answer's id."""
    from domserver.actions import clarifications as actions

    with opened_contest(contest_id) as contest:
        click.echo(actions.answer(contest.key, question_id, text, to_all, again))


@clarifications.command()
@click.argument("contest_id")
@click.argument("text")
@click.option("--problem", metavar="ID", help="It then waits until teams may read the problem.")
@click.option("--team", metavar="ID", help="To this team alone.")
@by_id_or_label
def announce(contest_id: str, text: str, problem: str | None, team: str | None) -> None:
    """Send a message to all teams, and print its id."""
    from domserver.actions.clarifications import Message, send

    with opened_contest(contest_id) as contest:
        click.echo(send(contest.key, Message(text=text, problem=problem, to_team=team)))


@clarifications.command()
@click.argument("contest_id")
@click.argument("question_id")
def claim(contest_id: str, question_id: str) -> None:
    """Claim a question, even from another jury member."""
    from domserver.actions import clarifications as actions
    from domserver.auth.audience import JURY
    from domserver.queries.clarifications import list_clarifications

    with opened_contest(contest_id) as contest:
        found = list_clarifications(contest, JURY, ids=[question_id])
        actions.claim(contest.key, question_id, found[0].claimed_by if found else None)


@clarifications.command()
@click.argument("contest_id")
@click.argument("question_id")
@click.option("--undo", is_flag=True, help="Open it again.")
def close(contest_id: str, question_id: str, undo: bool) -> None:
    """Close a question without an answer."""
    from domserver.actions.clarifications import set_open

    with opened_contest(contest_id) as contest:
        set_open(contest.key, question_id, undo)


@clarifications.command()
@click.argument("contest_id")
@click.argument("answers", nargs=-1)
def canned(contest_id: str, answers: tuple[str, ...]) -> None:
    """Print the canned answers, or replace them with ANSWERS."""
    from domserver.actions.clarifications import set_canned_answers
    from domserver.queries.clarifications import canned_answers

    with opened_contest(contest_id) as contest:
        if answers:
            set_canned_answers(contest.key, answers)
        click.echo("\n".join(canned_answers(contest)))


COMMANDS = [clarifications]

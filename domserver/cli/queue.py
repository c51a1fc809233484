"""Commands on the queue, and on the slots that it needs."""

import click
import msgspec

from domserver.cli.context import json_option, opened_contest, opened_store, print_rows
from domserver.errors import NotFoundError


@click.group()
def queue() -> None:
    """See what waits, and retry judging errors."""


@queue.command("list")
@json_option
def list_all(as_json: bool) -> None:
    """List the waiting work, by lane, problem and language."""
    from domserver import clock
    from domserver.queries.judging import list_judgehosts, obstacle, waiting_work

    with opened_store():
        hosts = list_judgehosts()
        rows = [
            {
                "lane": work.lane.word,
                "contest": work.contest_id,
                "problem": work.problem_id,
                "language": work.language,
                "jobs": work.jobs,
                "waiting_s": (clock.now() - work.since) // clock.SECOND,
                "held_up": obstacle(work, hosts),
            }
            for work in waiting_work()
        ]
    print_rows(rows, as_json)


@queue.command()
@json_option
def errors(as_json: bool) -> None:
    """List the submissions that failed on all their tries."""
    from domserver.queries.judging import judging_errors

    with opened_store():
        rows = [
            {"contest": it.contest_id, "submission": it.submission_number, "error": it.message}
            for it in judging_errors()
        ]
    print_rows(rows, as_json)


@queue.command()
@click.argument("contest", required=False)
@click.argument("numbers", metavar="[SUBMISSION]...", nargs=-1, type=int)
def retry(contest: str | None, numbers: tuple[int, ...]) -> None:
    """Queue the submissions with a judging error again: all, a contest's, or those named."""
    from domserver.actions import retrying
    from domserver.queries.judging import judging_errors

    with opened_store():
        chosen = [it for it in judging_errors() if contest in (None, it.contest_id)]
        if missing := set(numbers) - {it.submission_number for it in chosen}:
            raise NotFoundError(f"Submission {min(missing)} of {contest} has no judging error.")
        keys = [it.key for it in chosen if not numbers or it.submission_number in numbers]
        click.echo(f"Queued {retrying.retry(keys)} to be judged again.")


@click.command()
@click.argument("contest_id", metavar="CONTEST")
@click.option("--like", metavar="CONTEST", help="A past contest, whose load per team to expect.")
@click.option("--teams", type=click.IntRange(1, 10**7), help="Default: those of CONTEST.")
@click.option(
    "--wait",
    "wait_s",
    type=click.FloatRange(0, 3600),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long 95% of submissions may wait for a slot, at the peak.",
)
@json_option
def capacity(
    contest_id: str, like: str | None, teams: int | None, wait_s: float, as_json: bool
) -> None:
    """Estimate the slots that CONTEST needs."""
    from domserver.auth.audience import JURY
    from domserver.queries.capacity import estimate
    from domserver.queries.contests import get_contest
    from domserver.queries.judging import list_judgehosts
    from domserver.storage.models.queue import Lane

    with opened_contest(contest_id) as contest:
        found = estimate(contest, get_contest(like, JURY) if like else None, teams, wait_s)
        hosts = [it.status for it in list_judgehosts() if Lane.CONTEST in it.lanes]
    online = sum(it.slots for it in hosts if it)
    if as_json:
        click.echo(msgspec.json.encode({**msgspec.structs.asdict(found), "slots_online": online}))
        return
    print_rows(map(msgspec.structs.asdict, found.problems), as_json=False)
    load = f"as in the busiest minute of {like}" if like else "by assumption (see --like)"
    click.echo(
        f"\n{found.teams:,} teams send {found.peak_per_minute:,.1f} submissions a minute, {load}.\n"
        f"Slots needed, for 95% to wait at most {wait_s:g} s: {found.slots:,}. Online: {online:,}."
    )


COMMANDS = [queue, capacity]

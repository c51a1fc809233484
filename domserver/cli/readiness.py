"""The command that says whether contests are ready."""

import click

from domserver.cli.context import json_option, opened_store, print_rows

_PAGES = {
    "preparation.problem": "The problem's page under Prepare",
    "setup.edit": "The page Settings",
    "jury.overview": "The page Judging",
    "staff.accounts": "The page Accounts",
}


@click.command()
@click.argument("contest_id", metavar="[CONTEST]", required=False)
@json_option
def check(contest_id: str | None, as_json: bool) -> None:
    """Look for what would spoil a contest, or any that has not ended. Exits with 1 on a fault."""
    from domserver.auth.audience import JURY
    from domserver.live.readiness import check_contest, check_server
    from domserver.queries.contests import get_contest, list_contests

    with opened_store():
        coming = [it for it in list_contests(JURY) if not it.state.ended]
        contests = [get_contest(contest_id, JURY)] if contest_id else coming
        reports = [(it.id, check_contest(it)) for it in contests]
        rows = [
            {"level": it.level, "contest": contest, "topic": topic, "finding": it.text}
            | {"fix": it.fix.command or _PAGES.get(it.fix.page or "")}
            for contest, report in (*reports, (None, check_server()))
            for topic, findings in report
            for it in findings
        ]
    print_rows(rows, as_json)
    if any(row["level"] == "fault" for row in rows):
        raise SystemExit(1)


COMMANDS = [check]

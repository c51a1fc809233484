"""Commands on a contest's languages."""

import time
from collections.abc import Iterator
from typing import Any

import click

from domserver.cli.context import json_option, opened_contest, print_rows, progress_bar
from domserver.errors import RefusedError

TRIAL_POLL_S = 0.3


@click.group()
def languages() -> None:
    """List a contest's languages, and choose their versions and libraries."""


@languages.command("list")
@click.argument("contest_id", metavar="CONTEST")
@json_option
def list_all(contest_id: str, as_json: bool) -> None:
    """List the languages, with the versions that judgehosts offer."""
    from domserver.queries.contests import list_languages
    from domserver.queries.judging import online_hosts

    with opened_contest(contest_id) as contest:
        hosts = online_hosts().items()
        rows = [
            {
                "id": it.id,
                "version": it.toolchain,
                "libraries": list(it.libraries),
                "hosts": [
                    f"{name}: {host.languages[it.id]}"
                    for name, host in hosts
                    if it.id in host.languages
                ],
            }
            for it in list_languages(contest)
        ]
    print_rows(rows, as_json)


@languages.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("language")
@click.argument("host", required=False)
def use(contest_id: str, language: str, host: str | None) -> None:
    """Judge with the version that HOST has. Without a host, the next to take work decides."""
    from domserver.actions.languages import set_toolchain

    with opened_contest(contest_id) as contest:
        set_toolchain(contest.key, language, _version_on(host, language) if host else None)


@languages.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("language")
@click.argument("names", nargs=-1)
def libraries(contest_id: str, language: str, names: tuple[str, ...]) -> None:
    """Let submissions import these libraries, and no others."""
    from domserver.actions.languages import set_libraries

    with opened_contest(contest_id) as contest:
        set_libraries(contest.key, language, names)


@languages.command()
@click.argument("contest_id", metavar="CONTEST")
@click.argument("language")
@click.argument("host")
@click.option("--sample", default=50, type=click.IntRange(1, 10_000), help="How many, at most.")
@json_option
def trial(contest_id: str, language: str, host: str, sample: int, as_json: bool) -> None:
    """Judge a sample of past submissions with HOST's version, and list what would change.

    No verdict changes. Exits with 1 if any would.
    """
    from domserver.actions.languages import discard_trials, start_trials
    from domserver.queries.verification import finished_trials
    from domserver.storage.base import db

    def each_as_it_finishes() -> Iterator[None]:
        done = 0
        while done < len(keys):
            time.sleep(TRIAL_POLL_S)
            db.session.close()
            _version_on(host, language)
            for _ in finished_trials(keys)[done:]:
                done += 1
                yield

    with opened_contest(contest_id) as contest:
        keys = start_trials(contest.key, language, _version_on(host, language), sample)
        try:
            list(progress_bar(each_as_it_finishes(), len(keys), "Judging"))
            results = finished_trials(keys)
        finally:
            discard_trials(keys)
    changed: list[dict[str, Any]] = [
        {
            "submission": it.number,
            "problem": it.problem_id,
            **dict(zip(("verdict", "score", "cpu_s"), it.old, strict=True)),
            **dict(zip(("new_verdict", "new_score", "new_cpu_s"), it.new, strict=True)),
            "failure": it.failure,
        }
        for it in results
        if it.old[:2] != it.new[:2]
    ]
    if changed or as_json:
        print_rows(changed, as_json)
    click.echo(f"{len(changed)} of {len(results)} would change.", err=True)
    click.get_current_context().exit(1 if changed else 0)


def _version_on(host: str, language: str) -> str:
    from domserver.queries.judging import online_hosts

    status = online_hosts().get(host)
    if status is None or language not in status.languages:
        raise RefusedError(f"No judgehost {host} is online with {language}.")
    return status.languages[language]


COMMANDS = [languages]

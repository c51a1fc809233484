"""The `judgehost` command."""

from contextlib import closing
from pathlib import Path

import click

from judgehost.commandline import config_option, explained, stop_on_signals, time_limit_option
from judgehost.config import PREFIX, Settings
from judgehost.contract.archives import open_package
from judgehost.contract.languages import choose_languages
from judgehost.contract.packages import load_problem
from judgehost.contract.problem import OUTPUT_LANGUAGE
from judgehost.contract.settings import load_settings
from judgehost.host.commands import check, tune
from judgehost.offline import (
    as_json,
    as_text,
    download_from,
    open_offline_judge,
    read_solution,
    with_a_time_limit,
)
from judgehost.sandbox.choice import open_sandbox
from judgehost.serving import join, run, status
from judgehost.verify.commands import factors, verify


@click.group()
@click.version_option(package_name="juryroom")
def main() -> None:
    """Judges submissions in a sandbox, for a domserver or offline."""


main.add_command(join)
main.add_command(run)
main.add_command(status)
main.add_command(check)
main.add_command(tune)
main.add_command(verify)
main.add_command(factors)


@main.command()
@click.argument("package", type=click.Path(exists=True, path_type=Path))
@click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(exists=True)
)
@click.option("--json", "in_json", is_flag=True, help="Print one line of JSON for each source.")
@click.option("--language", metavar="ID", help="Default: by the extension.")
@click.option("--library", "libraries", multiple=True, help="One that Python may import.")
@click.option("--entry-point", help="The main class or file. Default: the judge finds it.")
@time_limit_option
@config_option
def judge(
    package: Path,
    sources: tuple[str, ...],
    in_json: bool,
    language: str | None,
    libraries: tuple[str, ...],
    entry_point: str | None,
    time_limit: float | None,
    config: Path | None,
) -> None:
    """Judge each SOURCE, a file or a folder, against the problem PACKAGE, a folder or a zip."""
    stop = stop_on_signals()
    with explained(), open_package(package) as folder:
        settings = load_settings(Settings, PREFIX, config, {})
        loaded = load_problem(folder, time_limit)
        choose_languages(language or ())  # fails on an unknown id, or a bad file of the site's
        language = OUTPUT_LANGUAGE if loaded.problem.output_only else language
        solutions = [read_solution(Path(it), language, entry_point, libraries) for it in sources]
        with open_offline_judge(settings) as offline:
            problem = with_a_time_limit(offline, loaded, stop)
            for source, solution in zip(sources, solutions, strict=True):
                report = offline.judge(problem, solution, download_from(loaded), stop)
                if in_json:
                    click.echo(as_json(source, problem, report))
                else:
                    click.echo(as_text(source, problem, solution.language, report))


@main.command(hidden=True)
@config_option
def probe(config: Path | None) -> None:
    """Print the sandbox that would be used."""
    with explained():
        settings = load_settings(Settings, PREFIX, config, {})
        with closing(open_sandbox(settings)) as sandbox:
            click.echo(sandbox.name)

"""The `judgehost` command."""

import logging
import os
import signal
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import click

from judgehost.client import Client
from judgehost.commandline import config_option, explained
from judgehost.config import PREFIX, Settings
from judgehost.contract.archives import open_package
from judgehost.contract.languages import all_languages
from judgehost.contract.packages import load_problem
from judgehost.contract.settings import load_settings
from judgehost.daemon import Daemon
from judgehost.folders import open_folders
from judgehost.host.commands import check, tune
from judgehost.judge import Judge
from judgehost.offline import as_json, as_text, judge_offline, read_solution
from judgehost.sandbox.choice import open_sandbox
from judgehost.slots import open_slots


def _stop_on_signals(also_stdin: bool = False) -> threading.Event:
    stop = threading.Event()

    def wait_for_end_of_input() -> None:
        with suppress(OSError):
            while os.read(0, 4096):
                pass
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            # From a thread, since the handler may have interrupted the holder of the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if also_stdin:
        threading.Thread(target=wait_for_end_of_input, daemon=True).start()
    return stop


@click.group()
@click.version_option(package_name="juryroom")
def main() -> None:
    """Judges submissions in a sandbox, for a domserver or offline."""


main.add_command(check)
main.add_command(tune)


@main.command()
@click.option("--server", metavar="URL", help="The domserver's address.")
@click.option("--slots", type=int, help="How many cores to judge on.  [default: all but one]")
@click.option("--stop-with-stdin", is_flag=True, hidden=True)
@config_option
def run(server: str | None, slots: int | None, stop_with_stdin: bool, config: Path | None) -> None:
    """Judge for a domserver, with the token in JUDGEHOST_TOKEN."""
    logging.basicConfig(format="%(asctime)s judgehost: %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("judgehost").setLevel(logging.INFO)
    stop = _stop_on_signals(stop_with_stdin)
    with explained():
        settings = load_settings(Settings, PREFIX, config, {"server": server, "slots": slots})
        client = Client(settings)
        with (
            open_slots(settings.slots) as cores,
            open_folders(Path(settings.dir)) as folders,
            closing(open_sandbox(settings)) as sandbox,
        ):
            Daemon(client, Judge(sandbox, folders, cores), stop).run()


@main.command()
@click.argument("package", type=click.Path(exists=True, path_type=Path))
@click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(exists=True)
)
@click.option("--json", "in_json", is_flag=True, help="Print one line of JSON for each source.")
@click.option(
    "--language", type=click.Choice(list(all_languages())), help="Default: by the extension."
)
@click.option("--entry-point", help="The main class or file. Default: the judge finds it.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0.001, 3600),
    metavar="SECONDS",
    help="In place of the package's.",
)
@config_option
def judge(
    package: Path,
    sources: tuple[str, ...],
    in_json: bool,
    language: str | None,
    entry_point: str | None,
    time_limit: float | None,
    config: Path | None,
) -> None:
    """Judge each SOURCE, a file or a folder, against the problem PACKAGE, a folder or a zip."""
    stop = _stop_on_signals()
    show = as_json if in_json else as_text
    with explained(), open_package(package) as folder:
        settings = load_settings(Settings, PREFIX, config, {})
        loaded = load_problem(folder, time_limit)
        solutions = [read_solution(Path(source), language, entry_point) for source in sources]
        with (
            open_slots(settings.slots) as cores,
            open_folders(Path(settings.dir)) as folders,
            closing(open_sandbox(settings)) as sandbox,
        ):
            print(f"Judging in {sandbox.name}", file=sys.stderr)
            # The package is at hand, so its tests need not stay in the cache.
            offline = Judge(sandbox, folders._replace(blobs=folders.work), cores)
            for source, solution in zip(sources, solutions, strict=True):
                report = judge_offline(offline, loaded, solution, stop)
                click.echo(show(source, loaded.problem, report))


@main.command(hidden=True)
@config_option
def probe(config: Path | None) -> None:
    """Print the sandbox that would be used."""
    with explained():
        settings = load_settings(Settings, PREFIX, config, {})
        with closing(open_sandbox(settings)) as sandbox:
            click.echo(sandbox.name)

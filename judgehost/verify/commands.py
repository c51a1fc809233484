"""`judgehost verify` and `judgehost factors`."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import click
import msgspec
from msgspec.structs import replace
from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from judgehost.commandline import config_option, explained, stop_on_signals, time_limit_option
from judgehost.config import PREFIX, Settings
from judgehost.contract.archives import open_package
from judgehost.contract.faults import Faults, PackageError
from judgehost.contract.packages import load_problem, read_problem
from judgehost.contract.settings import load_settings
from judgehost.contract.verification import Verification
from judgehost.host.topology import physical_cores
from judgehost.judge import Judge
from judgehost.offline import download_from, open_offline_judge
from judgehost.verify.display import show_factors, show_verification
from judgehost.verify.factors import BestTimes, best_times, propose
from judgehost.verify.verifier import verify as verify_problem
from judgehost.verify.workbench import Options, open_workbench
from judgehost.verify.workbench import Progress as Report

T = TypeVar("T")

# While one package waits for its last solution, the next keeps the other cores busy.
_PACKAGES_AT_ONCE = 2

_packages = click.argument(
    "packages", metavar="PACKAGE...", nargs=-1, required=True, type=click.Path(exists=True)
)
_slots = click.option("--slots", type=int, help="How many cores to use.  [default: all]")


@click.command()
@_packages
@click.option("--json", "in_json", is_flag=True, help="Print one line of JSON for each package.")
@click.option("--all-tests", is_flag=True, help="Run every solution on every test.")
@time_limit_option
@_slots
@config_option
def verify(
    packages: tuple[str, ...],
    in_json: bool,
    all_tests: bool,
    time_limit: float | None,
    slots: int | None,
    config: Path | None,
) -> None:
    """Check each problem PACKAGE: its inputs, its validators and its jury solutions."""
    all_sound, console = True, Console(highlight=False, width=None if sys.stdout.isatty() else 200)
    work = partial(_verify_package, time_limit=time_limit, all_tests=all_tests)
    with explained():
        for package, found in zip(packages, _each(packages, work, slots, config), strict=True):
            all_sound &= found.is_sound
            if in_json:
                line = {"package": package, "sound": found.is_sound} | msgspec.to_builtins(found)
                print(msgspec.json.encode(line).decode(), flush=True)
            else:
                console.print(*show_verification(package, found), "", sep="\n")
    sys.exit(not all_sound)


@click.command()
@_packages
@click.option("--json", "in_json", is_flag=True, help="Print one line of JSON for each language.")
@_slots
@config_option
def factors(
    packages: tuple[str, ...], in_json: bool, slots: int | None, config: Path | None
) -> None:
    """Propose a time factor for each language, from the accepted solutions of each PACKAGE."""
    with explained():
        proposals = propose(list(_each(packages, _time_package, slots, config)))
    if not proposals:
        raise click.ClickException("No jury solution was accepted, so there is nothing to go by.")
    if in_json:
        click.echo(b"\n".join(map(msgspec.json.encode, proposals)))
    else:
        Console(highlight=False).print(show_factors(proposals))


def _verify_package(
    judge: Judge,
    path: Path,
    stop: threading.Event,
    options: Options,
    *,
    time_limit: float | None,
    all_tests: bool,
) -> Verification:
    faults = Faults()
    with ExitStack() as held:
        try:
            package = read_problem(held.enter_context(open_package(path)), faults, time_limit)
            faults.raise_any()
        except PackageError as error:
            return Verification(time_limit_s=None, faults=tuple(error.faults))
        options = options._replace(all_tests=all_tests)
        bench = held.enter_context(open_workbench(judge, download_from(package), stop, options))
        found = verify_problem(bench, package.problem, package.checks)
    return replace(found, warnings=(*faults.notes, *found.warnings))


def _time_package(judge: Judge, path: Path, stop: threading.Event, options: Options) -> BestTimes:
    with open_package(path) as folder:
        package = load_problem(folder)
        with open_workbench(judge, download_from(package), stop, options) as bench:
            return best_times(bench, package.problem, package.checks)


def _each(
    packages: Sequence[str],
    work: Callable[[Judge, Path, threading.Event, Options], T],
    slots: int | None,
    config: Path | None,
) -> Iterator[T]:
    """Yields the results in order."""
    stop = stop_on_signals()
    settings = load_settings(Settings, PREFIX, config, {"slots": slots})
    workers = settings.slots or len(physical_cores())
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with (
        open_offline_judge(replace(settings, slots=workers)) as judge,
        Progress(
            *columns,
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        ) as bars,
        ThreadPoolExecutor(_PACKAGES_AT_ONCE) as pool,
    ):

        def run(package: str) -> T:
            with _bar(bars, package) as report:
                return work(judge, Path(package), stop, Options(workers, progress=report))

        try:
            for result in pool.map(run, packages):
                bars.stop()  # while the caller prints
                yield result
                bars.start()
        finally:
            stop.set()


@contextmanager
def _bar(bars: Progress, package: str) -> Iterator[Report]:
    task, total = bars.add_task(escape(Path(package).name), total=None), 0

    def report(added: int, finished: int) -> None:
        nonlocal total
        total += added
        bars.update(task, total=total, advance=finished)

    try:
        yield report
    finally:
        bars.remove_task(task)

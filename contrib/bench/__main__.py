"""Runs the benchmarks that are named, or all. Exits 1 if one misses its target."""

import os
import platform
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from contrib.bench import (
    checker,
    feed,
    footprint,
    latency,
    load,
    logins,
    packages,
    queueing,
    similarity,
    similarity_scale,
    standings,
    steadiness,
    verify,
)
from contrib.bench.session import Session
from tests.sandboxes import link_own_cgroups

BENCHMARKS: dict[str, Callable[[Session], None]] = {
    "w1": latency.one_more_test,
    "w2": latency.submit_to_verdict,
    "w3": latency.burst,
    "w4": checker.checker_alone,
    "languages": latency.other_languages,
    "packages": packages.real_packages,
    "verify": verify.whole_contest,
    "memory": footprint.daemon_memory,
    "steadiness": steadiness.near_the_limit,
    "standings": standings.growing_contest,
    "load": load.big_contest,
    "logins": logins.hall_logs_in,
    "feed": feed.long_answers,
    "queue": queueing.long_queue,
    "faults": queueing.many_faults,
    "conplag": similarity.conplag,
    "ir-plag": similarity.ir_plag,
    "disguises": similarity.disguised,
    "similarity-scale": similarity_scale.many_submissions,
    "similarity-live": similarity_scale.during_a_contest,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--sandbox",
    "sandboxes",
    multiple=True,
    type=click.Choice(["isolate", "bubblewrap", "gvisor"]),
    help="Default: bubblewrap, and isolate if it is installed.",
)
@click.option("--scale", default=1.0, help="Multiplies the numbers of repeats.")
@click.option(
    "--package",
    "package_folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with problem packages beneath it, for `packages` and `verify`.",
)
def main(
    names: tuple[str, ...],
    sandboxes: tuple[str, ...],
    scale: float,
    package_folders: tuple[Path, ...],
) -> None:
    """Times Juryroom beside its peers. Run it on an idle machine with two cores or more."""
    sandboxes = sandboxes or (("isolate",) if shutil.which("isolate") else ()) + ("bubblewrap",)
    link_own_cgroups()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processors = f"{os.cpu_count()} x {model[1] if model else platform.machine()}"
    print(f"{processors}, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}")
    missed = False
    for name in names or BENCHMARKS:
        print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="juryroom-bench-") as folder:
            Path(folder).chmod(0o755)
            session = Session(Path(folder), sandboxes, scale, package_folders)
            BENCHMARKS[name](session)
            missed |= session.missed
    sys.exit(missed)


if __name__ == "__main__":
    main()

"""What the subcommands of `judgehost` share."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from judgehost.cache import DamagedBlobError
from judgehost.client import RefusedError
from judgehost.contract.faults import PackageError
from judgehost.contract.settings import SettingsError
from judgehost.offline import SourceError
from judgehost.sandbox.capture import CancelledError
from judgehost.sandbox.interface import SandboxError

config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A YAML file of settings.",
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(0.001, 3600),
    metavar="SECONDS",
    help="In place of the package's.",
)


class CannotRun(click.ClickException):
    exit_code = 2


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except CancelledError:
        raise CannotRun("Interrupted.") from None
    except (
        SettingsError,
        SandboxError,
        PackageError,
        SourceError,
        RefusedError,
        DamagedBlobError,
        OSError,
    ) as error:
        raise CannotRun(str(error)) from None


def stop_on_signals(also_stdin: bool = False) -> threading.Event:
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

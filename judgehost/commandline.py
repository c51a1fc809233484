"""What the subcommands of `judgehost` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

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
        OSError,
    ) as error:
        raise CannotRun(str(error)) from None

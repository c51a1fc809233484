"""`judgehost join`, `run` and `status`."""

import logging
from contextlib import closing
from pathlib import Path

import click
import msgspec

from judgehost.cache import BlobCache
from judgehost.client import Client, UnreachableError
from judgehost.commandline import CannotRun, config_option, explained, stop_on_signals
from judgehost.config import PREFIX, Settings
from judgehost.contract.languages import choose_languages
from judgehost.contract.logs import start_logging
from judgehost.contract.settings import load_settings
from judgehost.daemon import Daemon
from judgehost.folders import open_folders, own_folder
from judgehost.joining import remember, with_joined
from judgehost.judge import Judge
from judgehost.sandbox.choice import open_sandbox
from judgehost.slots import open_slots
from judgehost.status import running_daemons

log = logging.getLogger(__name__)

_slots_option = click.option(
    "--slots", type=int, help="How many cores to judge on.  [default: all but one]"
)


@click.command()
@click.argument("server", metavar="URL")
@click.argument("token", required=False)
@click.option(
    "--ca-file",
    type=click.Path(exists=True, dir_okay=False),
    help="The certificate of a private CA that signed the server's.",
)
@click.option("--allow-plain-http", is_flag=True, default=None, help="Also beyond loopback.")
@click.option("--no-run", is_flag=True, help="Only check and remember.")
@_slots_option
@config_option
def join(no_run: bool, config: Path | None, **flags: object) -> None:
    """Judge for the domserver at URL, and remember it for `judgehost run`.

    Without TOKEN or JUDGEHOST_TOKEN, it asks for the token.
    """
    with explained():
        settings = load_settings(Settings, PREFIX, config, flags)
        if not settings.token:
            token = click.prompt("Token", hide_input=True, err=True)
            settings = msgspec.structs.replace(settings, token=token)
        start_logging("judgehost", settings.log_format)
        try:
            Client(settings, is_quiet=True).problems_to_preload()
        except UnreachableError as error:
            raise CannotRun(f"No answer from {settings.server}: {error}") from None
        log.info("Joined %s, as %s records.", settings.server, remember(settings))
        if not no_run:
            _serve(settings, stop_with_stdin=False)


@click.command()
@click.option("--server", metavar="URL", help="The domserver.  [default: the one it has joined]")
@_slots_option
@click.option("--stop-with-stdin", is_flag=True, hidden=True)
@config_option
def run(stop_with_stdin: bool, config: Path | None, **flags: object) -> None:
    """Judge for the domserver that this host has joined, or with JUDGEHOST_TOKEN for another."""
    with explained():
        settings = with_joined(load_settings(Settings, PREFIX, config, flags))
        start_logging("judgehost", settings.log_format)
        _serve(settings, stop_with_stdin)


@click.command()
@click.option("--json", "in_json", is_flag=True, help="Print JSON.")
@config_option
def status(in_json: bool, config: Path | None) -> None:
    """Show this user's running judgehosts and their cache. Exits 1 if none is in contact."""
    with explained():
        folder = own_folder(Path(load_settings(Settings, PREFIX, config, {}).dir))
        daemons, cache = list(running_daemons(folder)), BlobCache(folder / "blobs", folder)
        sizes = [it.st_size for _, it in cache.entries()]
        usage = {"files": len(sizes), "bytes": sum(sizes), "free_bytes": cache.free_bytes()}
    if in_json:
        click.echo(msgspec.json.encode({"daemons": daemons, "cache": usage}))
    else:
        lines = [line for it in daemons for line in it.lines()] or [("Judgehost", "not running")]
        held = f"{len(sizes)} files, {sum(sizes) / 2**20:,.1f} MiB, in {folder}"
        lines += [("Cache", held), ("Free disk", f"{usage['free_bytes'] >> 20:,} MiB")]
        click.echo("\n".join(f"{title:14}{text}" for title, text in lines))
    raise SystemExit(0 if any(not it.trouble for it in daemons) else 1)


def _serve(settings: Settings, stop_with_stdin: bool) -> None:
    stop = stop_on_signals(stop_with_stdin)
    languages = choose_languages(settings.languages)
    client = Client(settings)
    with (
        open_slots(settings.slots) as cores,
        open_folders(Path(settings.dir)) as folders,
        closing(open_sandbox(settings)) as sandbox,
    ):
        Daemon(client, Judge(sandbox, folders, cores), languages, stop).run()

"""The `domserver` command. It imports the application late, so that help is quick."""

from pathlib import Path

import click

from domserver.cli.context import Command, settings
from domserver.discovery import declared_in


@click.group(cls=Command)
@click.version_option(package_name="juryroom")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="DOMSERVER_CONFIG",
    help="A YAML file of settings.",
)
@click.option("--data", metavar="FOLDER", help="Where the installation keeps its data.")
def main(config: Path | None, data: str | None) -> None:
    """Juryroom's contest server.

    Exits with 0 when done, 1 when what it was given is refused, and 2 when it could not run.
    """


@main.command()
@click.option("--bind", metavar="HOST:PORT", help="The address to listen on.")
@click.option("--workers", metavar="N", help="How many processes serve.")
def serve(bind: str | None, workers: str | None) -> None:
    """Serve the pages and the APIs."""
    from domserver import serving

    serving.serve(settings(bind=bind, workers=workers))


for commands in declared_in(__name__, "COMMANDS"):
    for command in commands:
        main.add_command(command)

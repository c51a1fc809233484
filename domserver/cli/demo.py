"""The command behind `make run`."""

import click
import msgspec

from domserver.cli.context import opened_store, settings
from domserver.config import Settings


@click.command()
@click.option("--bind", metavar="HOST:PORT", help="The address to listen on.")
def demo(bind: str | None) -> None:
    """Serve a demo contest, with one judgehost, until Ctrl-C.

    Unless a data folder is set, it has one of its own, apart from real contests.
    """
    from domserver.demo.loading import load_demo
    from domserver.demo.processes import run_together

    chosen = settings(bind=bind)
    if chosen.data == Settings().data:
        chosen = msgspec.structs.replace(chosen, data=f"{chosen.data}-demo")
    with opened_store(chosen):
        loaded = load_demo(chosen.data_folder)

    def greet(address: str) -> None:
        click.echo(f"\nJuryroom is running at {click.style(address, bold=True)}\n")
        click.echo(f"  {'Role':<7}{'Username':<10}Password")
        for account in loaded.accounts:
            click.echo(f"  {account.role:<7}{account.username:<10}{account.password}")
        click.echo(f"\nCtrl-C stops it. To start afresh, delete {chosen.data_folder}\n")

    run_together(chosen, loaded.judgehost_token, greet)


COMMANDS = [demo]

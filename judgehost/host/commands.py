"""`judgehost check` and `judgehost tune`."""

from pathlib import Path

import click
import msgspec

from judgehost.commandline import config_option, explained
from judgehost.config import PREFIX, Settings
from judgehost.contract.settings import load_settings
from judgehost.host import tuning
from judgehost.host.inspection import Finding, inspect_kernel
from judgehost.host.knobs import needed_changes
from judgehost.host.topology import physical_cores
from judgehost.host.trials import try_sandboxes

ROOT = Path("/")
_COLOURS = {"ok": "green", "unknown": None, "warning": "yellow", "failure": "red"}


@click.command()
@click.option("--json", "in_json", is_flag=True, help="Print the findings as JSON.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option(
    "--runs",
    type=click.IntRange(2, 10_000),
    default=20,
    show_default=True,
    help="How often to time the calibration program.",
)
@config_option
def check(in_json: bool, strict: bool, runs: int, config: Path | None) -> None:
    """Report what keeps this host from judging safely and steadily. Changes nothing."""
    with explained():
        settings = load_settings(Settings, PREFIX, config, {})
        findings = [*_kernel_findings(), *try_sandboxes(settings, runs)]
    passed = not any(
        it.status == "failure" or (strict and it.status == "warning") for it in findings
    )
    if in_json:
        click.echo(msgspec.json.encode({"passed": passed, "findings": findings}).decode())
    else:
        for finding in findings:
            _show(finding)
    raise SystemExit(0 if passed else 1)


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--undo", is_flag=True, help="Restore what tuning has changed since the last boot.")
def tune(dry_run: bool, undo: bool) -> None:
    """Set the whole machine's kernel up for steady times, until it reboots. Needs root."""
    with explained():
        if dry_run:
            changes = tuning.recorded_changes(ROOT)[::-1] if undo else needed_changes(ROOT)
        else:
            changes = tuning.undo(ROOT) if undo else tuning.tune(ROOT)
        for change in changes:
            click.echo(
                f"{'Would change' if dry_run else 'Changed'} {tuning.describe(change, undo)}"
            )
        if not changes:
            click.echo("Nothing to undo." if undo else "Nothing to change.")
        if undo:
            return
        if changes and not dry_run:
            click.echo("Restart any running judgehost. A reboot reverts this: see isolate-config/.")
        for finding in _kernel_findings():
            if finding.remedy and finding.topic not in (change.topic for change in changes):
                click.echo(f"Left to you: {finding.remedy}")


def _kernel_findings() -> list[Finding]:
    return inspect_kernel(ROOT, physical_cores(ROOT / "sys"))


def _show(finding: Finding) -> None:
    status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
    click.echo(f"{status} {finding.topic.replace('_', ' '):15} {finding.detail}")
    if finding.remedy:
        click.echo(f"{'':24} Remedy: {finding.remedy}")

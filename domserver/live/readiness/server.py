"""Whether a contest's settings and the server are ready."""

import shlex
import shutil
from collections.abc import Iterator
from typing import cast

from flask import current_app, has_request_context

from domserver import clock
from domserver.auth.addresses import has_unannounced_proxy, is_of_a_computer
from domserver.config import Settings
from domserver.live.readiness.findings import Finding, Fix, fault, named, warning
from domserver.queries.accounts import has_admin
from domserver.queries.backups import last_backup_time
from domserver.queries.contests import ContestView
from domserver.queries.judging import count_alerts, list_judgehosts
from domserver.queries.readiness import staff_without_password

DEMO_ACCOUNTS = "demo-accounts.json"
BACKUP_WITHIN = 24 * clock.HOUR
FULL_MIB, TIGHT_MIB = 1 << 10, 5 << 10


def _settings() -> Settings:
    return cast(Settings, current_app.extensions["settings"])


def settings(contest: ContestView) -> Iterator[Finding]:
    schedule, options, edit = contest.schedule, contest.options, Fix(page="setup.edit")
    start = edit._replace(command=f"domserver contests set {contest.id} --start TIME")
    if schedule.start is None:
        yield fault("The contest has no start time.", start)
    elif contest.state.ended:
        yield warning("The contest is over.", start)
    if schedule.freeze_duration and schedule.freeze_duration >= schedule.duration:
        yield warning("The scoreboard is frozen from the very start.", edit)
    if options.self_registration and options.private:
        yield warning("Nobody can register, since the contest is private.", edit)
    host = _settings().bind.rpartition(":")[0].strip("[]")
    if options.login_by_address and _settings().trusted_proxies and is_of_a_computer(host):
        yield warning(
            f"Whoever reaches {_settings().bind} past the proxy can claim a team's address. "
            "Close that port to the teams, or listen on loopback.",
            Fix("domserver serve --bind 127.0.0.1:8080"),
        )
    if has_request_context() and has_unannounced_proxy():
        yield warning(
            "A proxy stands in front, but trusted_proxies is 0. All teams seem to have its "
            "address, so none can log in by address, and one guesser slows all logins.",
            Fix("DOMSERVER_TRUSTED_PROXIES=1 domserver serve"),
        )


def accounts() -> Iterator[Finding]:
    if not has_admin():
        yield fault("No admin can log in.", Fix("domserver accounts add NAME --role admin"))
    if staff := staff_without_password():
        fix = Fix(f"domserver accounts password {shlex.quote(staff[0])}", "staff.accounts")
        yield warning(f"No password: {named(staff)}.", fix)
    if (demo := _settings().data_folder / DEMO_ACCOUNTS).exists():
        yield warning(
            "The demo's passwords, an admin's among them, have been printed and lie in a file. "
            "Replace them or remove those accounts, and delete the file.",
            Fix(f"rm {shlex.quote(str(demo))}", "staff.accounts"),
        )


def disks() -> Iterator[Finding]:
    folder = _settings().data_folder
    if (free := shutil.disk_usage(folder).free >> 20) < TIGHT_MIB:
        kind = fault if free < FULL_MIB else warning
        yield kind(f"The server has {free:,} MiB free.", Fix(f"df -h {shlex.quote(str(folder))}"))
    for host in list_judgehosts():
        if host.state == "online" and (left := host.free_disk_mib) is not None and left < TIGHT_MIB:
            yield warning(f"{host.name} has {left:,} MiB free.", Fix("judgehost status"))


def backup() -> Iterator[Finding]:
    made, fix = last_backup_time(), Fix("domserver backup FILE")
    if made is None:
        yield warning("No backup has been made.", fix)
    elif (age := clock.now() - made) > BACKUP_WITHIN:
        yield warning(f"The last backup is {age // clock.HOUR:,} hours old.", fix)


def alerts() -> Iterator[Finding]:
    if count := count_alerts():
        yield warning(f"{count:,} {'are' if count > 1 else 'is'} open.", Fix(page="jury.overview"))

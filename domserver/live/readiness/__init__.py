"""Looks for what would spoil a contest, while there is time to mend it."""

from collections.abc import Iterable
from typing import NamedTuple

from domserver.live.readiness import hosts, problems, server, teams
from domserver.live.readiness.findings import Finding, Level
from domserver.queries.contests import ContestView


class Checked(NamedTuple):
    topic: str
    findings: list[Finding]  # the worst first; one that is ok, if there is no other


def check_contest(contest: ContestView) -> list[Checked]:
    found = problems.Problems(contest)
    return [
        _checked("Settings", server.settings(contest), "The start is set."),
        _checked("Problems", found.verified(), "Every problem is verified, and sound."),
        _checked("Time limits", found.limits(), "Every limit has its margin."),
        _checked("Languages", hosts.languages(contest), "Every language has a judgehost."),
        _checked("Teams", teams.logins(contest), "Every team can log in."),
    ]


def check_server() -> list[Checked]:
    return [
        _checked("Judgehosts", hosts.fleet(), "All are online, tuned and alike."),
        _checked("Clocks", hosts.clocks(), "No judgehost's clock differs from the server's."),
        _checked("Accounts", server.accounts(), "There is an admin, and no demo password."),
        _checked("Disks", server.disks(), "There is room."),
        _checked("Backup", server.backup(), "There is one from the last day."),
        _checked("Alerts", server.alerts(), "None is open."),
    ]


def _checked(topic: str, findings: Iterable[Finding], otherwise: str) -> Checked:
    worst_first = sorted(findings, key=lambda it: it.level is not Level.FAULT)
    return Checked(topic, worst_first or [Finding(Level.OK, otherwise)])

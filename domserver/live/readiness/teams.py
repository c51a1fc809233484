"""Whether a contest's teams can take part."""

from collections.abc import Iterator

from domserver.auth.addresses import is_of_a_computer
from domserver.live.readiness.findings import Finding, Fix, fault, named, warning
from domserver.queries.contests import ContestView
from domserver.queries.readiness import has_role, teams_by_address
from domserver.queries.roster import count_teams, count_waiting
from domserver.storage.models.accounts import Role


def logins(contest: ContestView) -> Iterator[Finding]:
    options, name = contest.options, contest.id
    importing = Fix(f"domserver teams import {name} FILE", "roster_files.form")
    total, locked_out, unseated = count_teams(contest.key)
    if not total and not options.self_registration:
        yield fault("The contest has no teams.", importing)
    if count_waiting():
        fix = Fix(f"domserver teams import {name} --waiting", "roster.teams")
        yield warning("Teams have come through the API, and wait for a contest.", fix)
    if locked_out:
        fix = Fix(f"domserver teams passwords {name} slips.pdf", "roster_files.passwords")
        kind = warning if options.login_by_address else fault
        yield kind(f"No account with a password: {locked_out:,} of {total:,} teams.", fix)
    if unseated and (options.printing or has_role(Role.BALLOONS)):
        text = f"No seat to bring balloons or printouts to: {unseated:,} of {total:,} teams."
        yield warning(text, importing)
    if options.login_by_address:
        teams = teams_by_address(contest)
        if missing := total - sum(teams.values()):
            yield warning(
                f"No IP address to log in from: {missing:,} of {total:,} teams.", importing
            )
        if unusable := [it for it, count in teams.items() if count > 1 or not is_of_a_computer(it)]:
            text = f"Shared or loopback, so they log nobody in: {named(unusable)}."
            yield warning(text, Fix(page="staff.accounts", values={"q": unusable[0]}))

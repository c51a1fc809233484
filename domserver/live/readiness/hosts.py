"""Whether the judgehosts are ready."""

from collections.abc import Iterator

from domserver import clock
from domserver.live.fleet import speed_concerns
from domserver.live.readiness.findings import Finding, Fix, fault, named, warning
from domserver.queries.contests import ContestView, LanguageView, list_languages
from domserver.queries.judging import languages_on_hosts, list_judgehosts, online_hosts
from domserver.queries.readiness import counts_instructions
from domserver.storage.models.queue import Lane
from judgehost.contract.messages import Heartbeat

MAX_CLOCK_OFFSET = 2 * clock.SECOND
_HOSTS = "jury.overview"
_CHECK = Fix("judgehost check", _HOSTS)


def _judging_contests() -> dict[str, Heartbeat]:
    return {
        it.name: it.status for it in list_judgehosts() if it.status and Lane.CONTEST in it.lanes
    }


def fleet() -> Iterator[Finding]:
    judging, add = _judging_contests(), Fix("domserver judgehosts add NAME", _HOSTS)
    if not judging:
        yield fault("No judgehost is online to judge contests.", add)
    elif len(judging) == 1:
        yield warning(f"Only {named(judging)} judges. If it fails, nothing is judged.", add)
    listed = [it for it in list_judgehosts() if it.state != "revoked"]
    if away := [it.name for it in listed if it.state == "offline"]:
        yield warning(f"Offline: {named(away)}.", Fix("judgehost status", _HOSTS))
    if drained := [it.name for it in listed if it.is_drained]:
        yield warning(
            f"Drained: {named(drained)}.", Fix("domserver judgehosts enable NAME", _HOSTS)
        )
    for topics in sorted({it.untuned for it in judging.values() if it.untuned}):
        names = named(name for name, it in judging.items() if it.untuned == topics)
        yield warning(f"Not tuned ({', '.join(topics)}): {names}.", Fix("judgehost tune"))
    for name, host in judging.items():
        if host.withdrawn:
            yield warning(f"{name} has withdrawn {named(host.withdrawn)}.", _CHECK)
    if len(sandboxes := sorted({it.sandbox for it in judging.values()})) > 1:
        yield warning(f"They use different sandboxes, so times differ: {named(sandboxes)}.", _CHECK)
    for concern in speed_concerns(judging).values():
        yield warning(concern.replace("`", ""), _CHECK)


def languages(contest: ContestView) -> Iterator[Finding]:
    hosts, known = _judging_contests(), languages_on_hosts()
    allowed = [it for it in list_languages(contest) if it.definition]
    # The others are not on the teams' form.
    offered = [it for it in allowed if it.toolchain or it.id in known]
    fix = Fix(f"domserver languages list {contest.id}", "preparation.overview")
    if unserved := [it.name for it in offered or allowed if not _served(it, hosts)]:
        cause = "No judgehost online has the toolchain and libraries for"
        yield fault(f"{cause} {named(unserved)}. Submissions would wait.", fix)
    if offered and (absent := [it.name for it in allowed if it not in offered]):
        text = f"Allowed, but on no judgehost and so not offered to teams: {named(absent)}."
        yield warning(
            text, Fix(f"domserver contests languages {contest.id} LANGUAGE...", "setup.edit")
        )
    for language in offered:
        toolchains = {host.languages.get(language.id) for host in hosts.values()} - {None}
        if len(toolchains) > 1:
            versions = named(sorted(map(str, toolchains)))
            yield warning(f"{language.name} differs ({versions}). Only one will judge.", fix)
    if counts_instructions(contest) and not any(it.counts_instructions for it in hosts.values()):
        yield fault("A problem counts instructions, which no judgehost online can.", _CHECK)


def _served(language: LanguageView, hosts: dict[str, Heartbeat]) -> bool:
    return any(
        language.id in host.languages
        and language.toolchain in (None, host.languages[language.id])
        and set(language.libraries) <= set(host.libraries.get(language.id, ()))
        for host in hosts.values()
    )


def clocks() -> Iterator[Finding]:
    online = online_hosts()
    for host in list_judgehosts():
        if host.name in online and abs(offset := host.clock_offset or 0) > MAX_CLOCK_OFFSET:
            side = "ahead of" if offset > 0 else "behind"
            yield warning(
                f"{host.name} is {abs(offset) / clock.SECOND:,.0f} s {side} the server, "
                "whose clock starts and ends the contest. One of them is wrong.",
                Fix("timedatectl set-ntp true"),
            )

"""What happens with time alone. Every server process does it; the actions bear repeating."""

from domserver import clock
from domserver.actions.contests import announce_phase
from domserver.actions.judgehosts import note_concerns
from domserver.actions.queue import LEASE, expire_leases, interrupt_verification
from domserver.auth.audience import JURY
from domserver.live.fleet import speed_concerns
from domserver.queries import judging
from domserver.queries.contests import list_contests
from domserver.storage.models.queue import Lane

PATIENCE = clock.SECOND // 4  # by then an idle slot would have taken the job
UNSERVED_AFTER = 15 * clock.SECOND
# A longer gap between two ticks that worked means that the server or its database was away.
MAX_TICK_GAP = LEASE // 2


class Timers:
    def __init__(self) -> None:
        self._last_tick = self._listening_since = clock.now()
        self._concerns: dict[str, str] | None = None

    def tick(self) -> None:
        for contest in list_contests(JURY):
            if contest.state.phase != contest.announced_phase:
                announce_phase(contest.key)
        oldest_renewal = judging.oldest_renewal()
        now = clock.now()
        if now - self._last_tick > MAX_TICK_GAP:
            self._listening_since = now
        if oldest_renewal and oldest_renewal < now - LEASE:
            expire_leases(self._listening_since)
        if now - self._listening_since > LEASE and (concerns := _concerns(now)) != self._concerns:
            note_concerns(concerns)
            self._concerns = concerns
        _make_way_for_teams(now)
        self._last_tick = now


def _make_way_for_teams(now: int) -> None:
    if verifying := judging.verifying_hosts():
        waiting = [
            it
            for it in judging.waiting_work()
            if it.lane == Lane.CONTEST and it.since < now - PATIENCE
        ]
        hosts = judging.online_hosts() if waiting else {}
        wanted = [
            name
            for name in verifying
            if name in hosts and any(it.suits(hosts[name]) for it in waiting)
        ]
        if wanted:
            interrupt_verification(wanted)


def _concerns(now: int) -> dict[str, str]:
    hosts = judging.online_hosts()
    unserved = (
        _why_unserved(work)
        for work in judging.waiting_work()
        if work.language
        and work.since < now - UNSERVED_AFTER
        and not any(map(work.suits, hosts.values()))
    )
    return {message: message for message in unserved} | speed_concerns(hosts)


def _why_unserved(work: judging.WaitingWork) -> str:
    waiting = f"Submissions to {work.problem_id} in {work.contest_id} wait, since"
    if work.held_because:
        return f"{waiting} {work.held_because}."
    offer = " with ".join(filter(None, [work.language, ", ".join(work.libraries or ())]))
    if work.toolchain:
        offer += f" in the contest's version, {work.toolchain}"
    if work.counts_instructions:
        return f"{waiting} no judgehost that counts instructions offers {offer}."
    return f"Submissions in {work.contest_id} wait, since no judgehost offers {offer}."

"""What happens with time alone. Every server process does it; the actions bear repeating."""

from domserver import clock
from domserver.actions.contests import announce_phase
from domserver.actions.judgehosts import note_unserved_work
from domserver.actions.queue import LEASE, expire_leases
from domserver.queries import judging
from domserver.queries.contests import list_contests

UNSERVED_AFTER = 15 * clock.SECOND
# A longer gap between two ticks that worked means that the server or its database was away.
MAX_TICK_GAP = LEASE // 2


class Timers:
    def __init__(self) -> None:
        self._last_tick = self._listening_since = clock.now()
        self._unserved: dict[str, str] | None = None

    def tick(self) -> None:
        for contest in list_contests():
            if contest.state.phase != contest.announced_phase:
                announce_phase(contest.key)
        oldest_renewal = judging.oldest_renewal()
        now = clock.now()
        if now - self._last_tick > MAX_TICK_GAP:
            self._listening_since = now
        if oldest_renewal and oldest_renewal < now - LEASE:
            expire_leases(self._listening_since)
        if now - self._listening_since > LEASE and (unserved := _unserved(now)) != self._unserved:
            note_unserved_work(unserved)
            self._unserved = unserved
        self._last_tick = now


def _unserved(now: int) -> dict[str, str]:
    overdue = [work for work in judging.waiting_work() if work.since < now - UNSERVED_AFTER]
    hosts = judging.list_judgehosts() if overdue else []
    offers = [host.status.languages for host in hosts if host.state == "online" and host.status]
    return {
        f"{work.contest_id}/{work.language}": (
            f"Submissions in {work.contest_id} wait, since no judgehost offers {work.language}"
            + (f" in the contest's version, {work.toolchain}." if work.toolchain else ".")
        )
        for work in overdue
        if not any(map(work.suits, offers))
    }

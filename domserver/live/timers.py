"""What happens with time alone. Every server process does it; the actions bear repeating."""

from domserver import clock
from domserver.actions.contests import announce_phase
from domserver.actions.judgehosts import note_concerns
from domserver.actions.queue import LEASE, MAX_INTERRUPTIONS, expire_leases, interrupt
from domserver.auth.audience import JURY
from domserver.live.fleet import speed_concerns
from domserver.queries import judging
from domserver.queries.contests import list_contests
from domserver.storage.models.queue import Lane
from judgehost.contract.messages import HEARTBEAT_S

PATIENCE = clock.SECOND // 4  # by then an idle slot would have taken the job
# A host hears of an interruption with its next heartbeat. Shorter jobs end as soon by themselves.
HEARD_AFTER = int(HEARTBEAT_S * clock.SECOND) + clock.SECOND
UNSERVED_AFTER = 15 * clock.SECOND
# A longer gap between two ticks that worked means that the server or its database was away.
MAX_TICK_GAP = LEASE // 2
_OTHER_LANES: list[Lane] = [it for it in Lane if it is not Lane.CONTEST]


class Timers:
    def __init__(self) -> None:
        self._last_tick = self._listening_since = clock.now()
        self._concerns: dict[str, str] | None = None
        self._next_interruption = 0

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
        is_soon = now < self._next_interruption  # the slots freed last time may be on their way
        if in_the_way := _in_the_way_of_teams(now, [Lane.VERIFY] if is_soon else _OTHER_LANES):
            interrupt(in_the_way)
            self._next_interruption = now + HEARD_AFTER
        self._last_tick = now


def _in_the_way_of_teams(now: int, lanes: list[Lane]) -> list[int]:
    """Jobs of other lanes, on hosts for which a contest's work waits. The youngest go first."""
    others = [it for it in judging.running_jobs() if it.lane in lanes]
    others.sort(key=lambda it: (it.lane != Lane.VERIFY, -it.leased))
    waiting = judging.waiting_work(len(others)) if others else []
    waiting = [it for it in waiting if it.lane == Lane.CONTEST and it.since < now - PATIENCE]
    hosts = {it.key: it for it in judging.list_judgehosts()} if waiting else {}
    chosen: list[int] = []
    for work in waiting:
        suited = [
            job.key
            for job in others
            if job.key not in chosen
            and hosts[job.judgehost_id].takes(work)
            and (job.lane == Lane.VERIFY or _should_yield(job, work, now))
        ]
        chosen += suited[: work.jobs]
    return chosen


def _should_yield(job: judging.RunningJob, work: judging.WaitingWork, now: int) -> bool:
    """One that began while the contest's work waited had its rare turn, and keeps it."""
    is_long = job.leased < now - HEARD_AFTER
    return is_long and job.leased <= work.since and job.interruptions < MAX_INTERRUPTIONS


def _concerns(now: int) -> dict[str, str]:
    hosts = [it for it in judging.list_judgehosts() if it.state == "online"]
    statuses = {it.name: it.status for it in hosts if it.status}
    unserved = (
        _why_unserved(work, any(map(work.suits, statuses.values())))
        for work in judging.waiting_work(count_up_to=0)
        if work.language
        and not work.is_paused
        and work.since < now - UNSERVED_AFTER
        and not any(host.takes(work) for host in hosts)
    )
    return {message: message for message in unserved} | speed_concerns(statuses)


def _why_unserved(work: judging.WaitingWork, suits_a_host: bool) -> str:
    if suits_a_host:
        return (
            f"Work in the lane {work.lane.word} waits, since the judgehosts that could "
            "take it are drained or kept for other lanes."
        )
    waiting = f"Submissions to {work.problem_id} in {work.contest_id} wait, since"
    if work.held_because:
        return f"{waiting} {work.held_because}."
    offer = " with ".join(filter(None, [work.language, ", ".join(work.libraries or ())]))
    if work.toolchain:
        offer += f" in the contest's version, {work.toolchain}"
    if work.counts_instructions:
        return f"{waiting} no judgehost that counts instructions offers {offer}."
    return f"Submissions in {work.contest_id} wait, since no judgehost offers {offer}."

"""The heartbeat: what the host tells the server of itself, and what it hears back."""

import logging
import os
import time
from collections.abc import Collection
from pathlib import Path

from judgehost import status
from judgehost.client import Client, UnreachableError
from judgehost.contract.messages import Heartbeat, HeartbeatReply
from judgehost.host.calibration import Samples
from judgehost.host.knobs import needed_changes
from judgehost.judge import Judge
from judgehost.offers import Offers

log = logging.getLogger(__name__)


class Reporter:
    def __init__(self, client: Client, judge: Judge, offers: Offers, samples: Samples) -> None:
        self._client = client
        self._judge = judge
        self._offers = offers
        self._samples = samples
        self._untuned = tuple(sorted({it.topic for it in needed_changes(Path("/"))}))
        self._reply = HeartbeatReply(())
        self._last_contact: float | None = None

    def beat(self, leases: Collection[str], tests_done: dict[str, int]) -> tuple[str, ...]:
        """Returns the leases that are lost."""
        heartbeat = Heartbeat(
            sandbox=self._judge.sandbox.name,
            slots=len(self._judge.slots.cores),
            languages=self._offers.versions(),
            withdrawn=self._offers.withdrawn(),
            libraries=self._offers.libraries(),
            startup_s=self._offers.startup_s(),
            leases=tuple(leases),
            calibration=self._samples.calibration,
            counts_instructions=self._judge.counts_instructions,
            untuned=self._untuned,
            process=self._client.process,
            tests_done=tests_done,
            free_disk_mib=self._judge.blobs.free_bytes() >> 20,
            clock_ms=round(1000 * time.time()),
        )
        try:
            reply = self._client.heartbeat(heartbeat)
        except UnreachableError as error:
            self._publish(heartbeat, str(error))
            return ()
        if reply.lanes != self._reply.lanes:
            lanes = ", ".join(reply.lanes or ()) or "none, since it is drained"
            log.info("The server knows this host as %s. Its lanes: %s", reply.name, lanes)
        self._reply, self._last_contact = reply, time.time()
        self._publish(heartbeat, None)
        return reply.lost_leases

    def _publish(self, heartbeat: Heartbeat, trouble: str | None) -> None:
        current = status.Status(
            pid=os.getpid(),
            server=self._client.server,
            name=self._reply.name or None,
            lanes=self._reply.lanes,
            last_contact=self._last_contact,
            trouble=trouble,
            sandbox=heartbeat.sandbox,
            slots=heartbeat.slots,
            busy_slots=len(heartbeat.leases),
            languages=heartbeat.languages,
            withdrawn=heartbeat.withdrawn,
        )
        status.publish(self._judge.work, current)

"""Prometheus metrics. They come from the database, so every server process gives the same."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from domserver import clock
from domserver.auth.guards import Access, allow
from domserver.queries import judging
from domserver.queries.capacity import wanted_slots
from domserver.queries.latency import times_to_verdict
from domserver.storage.models.queue import Lane

blueprint = Blueprint("metrics", __name__)

_PERCENTILES = (50, 95, 100)
_STATES = ("online", "draining", "drained", "offline", "revoked")


@blueprint.get("/api/metrics")
@allow(Access.READERS)
def metrics() -> Response:
    return Response(generate_latest(_Metrics()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _of_the_queue()
        yield from _of_verdicts()
        yield from _of_hosts()
        yield GaugeMetricFamily("juryroom_alerts", "Alerts not dismissed.", judging.count_alerts())
        errors = len(judging.judging_errors())
        yield GaugeMetricFamily("juryroom_judging_errors", "Those that await a retry.", errors)


def _of_the_queue() -> Iterator[Metric]:
    waiting, running, now = judging.waiting_work(), judging.running_jobs(), clock.now()
    jobs = {lane.word: sum(it.jobs for it in waiting if it.lane == lane) for lane in Lane}
    yield _gauge("jobs_waiting", "Jobs in the queue.", "lane", jobs)
    busy = {lane.word: sum(it.lane == lane for it in running) for lane in Lane}
    yield _gauge("jobs_running", "Jobs on a judgehost.", "lane", busy)
    ages = dict.fromkeys(jobs, 0.0)
    for work in waiting:
        if not work.is_paused:
            ages[work.lane.word] = max(ages[work.lane.word], (now - work.since) / clock.SECOND)
    yield _gauge("oldest_job_seconds", "The longest wait, less paused problems.", "lane", ages)
    wanted = wanted_slots(len(running), waiting)
    yield GaugeMetricFamily("juryroom_wanted_slots", "For an autoscaler to follow.", wanted)


def _of_verdicts() -> Iterator[Metric]:
    help_text = "From submitting to the first verdict, over the last five minutes."
    family = GaugeMetricFamily(
        "juryroom_time_to_verdict_seconds", help_text, labels=["lane", "percentile"]
    )
    for lane, times in times_to_verdict().items():
        for it in _PERCENTILES:
            family.add_metric([lane.word, str(it)], times[math.ceil(len(times) * it / 100) - 1])
    yield family


def _of_hosts() -> Iterator[Metric]:
    hosts = judging.list_judgehosts()
    states = Counter(it.shown_state for it in hosts)
    yield _gauge("judgehosts", "Judgehosts.", "state", {it: states[it] for it in _STATES})
    slots = {
        lane.word: sum(it.status.slots for it in hosts if it.status and lane in it.lanes)
        for lane in Lane
    }
    yield _gauge("slots", "Slots that may take the lane's work.", "lane", slots)
    expected = [it for it in hosts if it.status and it.state != "revoked" and not it.is_drained]
    is_up = {it.name: it.state == "online" for it in expected}
    yield _gauge("judgehost_up", "Whether it is heard from, unless drained.", "host", is_up)
    online = [it for it in hosts if it.state == "online"]
    withdrawn = {it.name: len(it.status.withdrawn) for it in online if it.status}
    yield _gauge("judgehost_withdrawn_languages", "Those that fail there.", "host", withdrawn)
    free = {it.name: it.free_disk_mib << 20 for it in online if it.free_disk_mib is not None}
    yield _gauge("judgehost_free_disk_bytes", "In its folder.", "host", free)
    ahead = {
        it.name: it.clock_offset / clock.SECOND for it in online if it.clock_offset is not None
    }
    yield _gauge("judgehost_clock_offset_seconds", "How far it is ahead.", "host", ahead)


def _gauge(name: str, help_text: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"juryroom_{name}", help_text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family

"""What judgehosts call. docs/judgehost-api.md describes it."""

import re

from flask import Blueprint, Response, abort, request, send_file

from domserver.actions import claiming, judgehosts, queue
from domserver.api.responses import json_body, json_response
from domserver.auth.guards import Access, allow, judgehost_id
from domserver.errors import RefusedError
from domserver.live.hub import current_hub
from domserver.live.polls import Poll
from domserver.queries import judging
from domserver.runtime import IS_CONNECTED
from domserver.storage.base import release_connection
from domserver.storage.store import current_store
from judgehost.contract import messages

blueprint = Blueprint("judgehost_api", __name__)


class ProtocolError(RefusedError):
    status = 426


@blueprint.before_request
def check_protocol() -> None:
    release_connection()  # a long poll must not hold a connection
    theirs = request.headers.get(messages.PROTOCOL_HEADER, 0, type=int)
    if theirs != messages.PROTOCOL_VERSION:
        older = "judgehost" if theirs < messages.PROTOCOL_VERSION else "domserver"
        raise ProtocolError(
            f"The domserver speaks protocol {messages.PROTOCOL_VERSION} and this judgehost "
            f"{theirs}. Upgrade the {older}.",
        )


@blueprint.post("/heartbeat")
@allow(Access.JUDGEHOSTS)
def heartbeat() -> Response:
    return json_response(judgehosts.record_heartbeat(judgehost_id(), json_body(messages.Heartbeat)))


@blueprint.post("/claim")
@allow(Access.JUDGEHOSTS)
def claim() -> Response:
    offer, hub = json_body(messages.Claim), current_hub()
    claimant = claiming.Claimant(judgehost_id(), offer)
    # Opened first, so that work which comes in between is not missed.
    with hub.polls.open(Poll(judgehost_id(), offer)) as poll:
        task = claiming.claim(claimant, hub.rota)
        if task is None:
            poll.host_name, poll.lanes = judging.name_and_lanes(judgehost_id())
            release_connection()
            is_woken = poll.woken.wait(min(offer.wait_s, messages.LONG_POLL_S))
            if is_woken and hub.polls.is_open and request.environ.get(IS_CONNECTED, bool)():
                task = claiming.claim(claimant._replace(has_waited=True), hub.rota)
            return json_response(task) if task else Response(status=204)
    if poll.woken.is_set():
        hub.polls.wake_for_waiting_work()  # the call may have been for another job
    return json_response(task)


@blueprint.get("/preload")
@allow(Access.JUDGEHOSTS)
def preload() -> Response:
    return json_response(list(map(claiming.stored_blob, judging.problems_to_preload())))


@blueprint.post("/leases/<lease>/report")
@allow(Access.JUDGEHOSTS)
def report(lease: str) -> Response:
    request.max_content_length = messages.MAX_REPORT_BYTES
    queue.report(judgehost_id(), lease, json_body(messages.Report))
    return Response(status=204)


@blueprint.get("/blobs/<sha256>")
@allow(Access.JUDGEHOSTS)
def blob(sha256: str) -> Response:
    path = current_store().blobs.path(sha256)
    if not re.fullmatch("[0-9a-f]{64}", sha256) or not path.is_file():
        abort(404, f"The server has no blob {sha256}.")
    return send_file(path, mimetype="application/octet-stream", etag=False)

"""The judgehost's side of the REST protocol."""

import ipaddress
import logging
import random
import secrets
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeVar

import httpx
import msgspec

from judgehost.config import Settings
from judgehost.contract.messages import (
    API_PATH,
    LONG_POLL_S,
    PROTOCOL_HEADER,
    PROTOCOL_VERSION,
    Claim,
    Heartbeat,
    HeartbeatReply,
    Report,
    Work,
)
from judgehost.contract.problem import Blob
from judgehost.contract.settings import SettingsError
from judgehost.sandbox.capture import CancelledError

log = logging.getLogger(__name__)
T = TypeVar("T")

_CONNECT_TIMEOUT_S = 3.0
_HEARTBEAT_TIMEOUT_S = 4.0  # short enough for another try within the lease
_TIMEOUT_S = LONG_POLL_S + 10
_decode_work: Callable[[bytes], Work] = msgspec.json.Decoder(Work).decode
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.1, 2.0


class UnreachableError(Exception):
    """Trying again may help."""


class RefusedError(Exception):
    """The server has answered, and said no."""


class DismissedError(RefusedError):
    """The server will not work with this host."""


class Client:
    def __init__(self, settings: Settings, is_quiet: bool = False) -> None:
        try:
            url = httpx.URL(settings.server)
        except httpx.InvalidURL as error:
            raise SettingsError(f"--server: {error}") from None
        if url.scheme not in ("http", "https") or not url.host:
            raise SettingsError(
                "Give the server's address, as in `judgehost join https://judge.example TOKEN`, "
                "or with --server."
            )
        token = settings.token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise SettingsError("Set JUDGEHOST_TOKEN to what `domserver judgehosts add` printed.")
        local = _is_loopback(url.host)
        if url.scheme == "http" and not local and not settings.allow_plain_http:
            raise SettingsError(
                f"Plain HTTP to {url.host} would show the token and the test data to the network. "
                "Use HTTPS, join with --allow-plain-http, or set JUDGEHOST_ALLOW_PLAIN_HTTP=true."
            )
        try:
            trusted = ssl.create_default_context(cafile=settings.ca_file or None)
        except OSError as error:
            raise SettingsError(f"{settings.ca_file}: {error}") from None
        self._http = httpx.Client(
            base_url=settings.server.rstrip("/") + API_PATH,
            headers={"Authorization": f"Bearer {token}", PROTOCOL_HEADER: str(PROTOCOL_VERSION)},
            limits=httpx.Limits(max_connections=None),
            verify=trusted,
            trust_env=url.scheme == "https" and not local,  # a proxy can read plain HTTP
        )
        self._reachable, self._is_quiet = True, is_quiet
        self.server = settings.server
        self.process = secrets.token_hex(8)

    def problems_to_preload(self) -> list[Blob]:
        with self._request("/preload") as response:
            return msgspec.json.decode(response.read(), type=list[Blob])

    def heartbeat(self, heartbeat: Heartbeat) -> HeartbeatReply:
        with self._request("/heartbeat", heartbeat, _HEARTBEAT_TIMEOUT_S) as response:
            return msgspec.json.decode(response.read(), type=HeartbeatReply)

    def claim(self, claim: Claim) -> Work | None:
        with self._request("/claim", claim) as response:
            body = response.read()
            return None if response.status_code == 204 else _decode_work(body)

    def report(self, lease: str, report: Report) -> bool:
        """Returns False if the lease was lost, or has been reported already."""
        with self._request(f"/leases/{lease}/report", report, also_fine=409) as response:
            response.read()
            return response.is_success

    def download(self, blob: Blob, file: BinaryIO, cancelled: threading.Event) -> None:
        def attempt() -> None:
            file.seek(0)
            file.truncate()
            with self._request(f"/blobs/{blob.sha256}") as response:
                for chunk in response.iter_bytes():
                    if cancelled.is_set():
                        raise CancelledError
                    file.write(chunk)
                    if file.tell() > blob.size:
                        return  # the cache refuses it

        persist(attempt, cancelled)

    @contextmanager
    def _request(
        self, path: str, body: object = None, timeout_s: float = _TIMEOUT_S, also_fine: int = 200
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(
                "POST" if body else "GET",
                path,
                content=msgspec.json.encode(body) if body else None,
                headers={"Content-Type": "application/json"} if body else None,
                timeout=httpx.Timeout(timeout_s, connect=_CONNECT_TIMEOUT_S),
            ) as response:
                if not response.is_success and response.status_code != also_fine:
                    raise _error_for(response)
                yield response
        except (httpx.RequestError, msgspec.DecodeError, UnreachableError) as error:
            reason = str(error)
            if "CERTIFICATE_VERIFY_FAILED" in reason:
                reason += ". For a private CA, give its certificate as --ca-file or `ca_file`"
            if self._reachable and not self._is_quiet:
                log.warning("No answer from the server (%s). Trying again.", reason)
            self._reachable = False
            raise UnreachableError(reason) from None
        if not self._reachable:
            log.info("The server answers again.")
        self._reachable = True


def persist(attempt: Callable[[], T], give_up: threading.Event) -> T:
    """Tries until the server answers, with growing pauses."""
    pause_s = _FIRST_PAUSE_S
    while True:
        try:
            return attempt()
        except UnreachableError:
            if give_up.wait(pause_s * random.uniform(0.5, 1)):
                raise CancelledError from None
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


class _ErrorBody(msgspec.Struct):
    message: str


def _error_for(response: httpx.Response) -> Exception:
    status = response.status_code
    try:
        message = msgspec.json.decode(response.read(), type=_ErrorBody).message
    except msgspec.DecodeError:
        # Not the domserver's own words: a proxy may say anything while the server is down.
        message = f"HTTP {status} {response.reason_phrase} from {response.url}"
        if status not in (400, 401, 413, 426):
            return UnreachableError(message)
    if status in (401, 426):
        return DismissedError(message)
    if status >= 500 or status in (408, 429):
        return UnreachableError(message)
    return RefusedError(message)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

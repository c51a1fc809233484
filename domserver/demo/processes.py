"""Runs a domserver and a judgehost side by side, and stops them together."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import httpx
import msgspec

from domserver.config import ENVIRONMENT_PREFIX, Settings
from domserver.errors import CannotRunError
from domserver.serving import check_address
from judgehost.contract.languages import SITE_VARIABLE

_JUDGEHOST = [sys.executable, "-m", "judgehost"]
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


def run_together(settings: Settings, token: str, on_ready: Callable[[str], None]) -> None:
    """Returns on Ctrl-C, and raises CannotRunError if either program stops by itself."""
    host, _, port = settings.bind.rpartition(":")
    url = f"http://{_EVERY_ADDRESS.get(host, host)}:{port}"
    environment = os.environ | {
        f"{ENVIRONMENT_PREFIX}_{name.upper()}": str(value)
        for name, value in msgspec.structs.asdict(settings).items()
    }
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupt_once)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        check_address(settings.bind)
        judgehost_command = _judgehost_command()
        # In a group of its own, so that on Ctrl-C the judgehost can still hand its work back.
        server = stack.enter_context(
            subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", sys.executable, "-m", "domserver", "serve"],
                env=environment,
                process_group=0,
            )
        )
        stack.callback(server.terminate)
        while not _answers(f"{url}/healthz"):
            _check_running(domserver=server)
        # Leaving the block closes its standard input, which stops it even under sudo.
        judgehost = stack.enter_context(
            subprocess.Popen(
                [*judgehost_command, "run", "--server", url, "--stop-with-stdin"],
                # The token does not leave this machine, whichever of its addresses is used.
                env=os.environ | {"JUDGEHOST_TOKEN": token, "JUDGEHOST_ALLOW_PLAIN_HTTP": "true"},
                stdin=subprocess.PIPE,
            )
        )
        stack.callback(judgehost.communicate)
        lan = f", and from the LAN at http://{socket.gethostname()}:{port}"
        on_ready(url + lan * (host in _EVERY_ADDRESS))
        while True:
            _check_running(domserver=server, judgehost=judgehost)


def _interrupt_once(_number: int, _frame: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _judgehost_command() -> list[str]:
    """Through sudo only if no sandbox works without it."""
    probe = [*_JUDGEHOST, "probe"]
    if os.geteuid() == 0 or subprocess.run(probe, capture_output=True).returncode == 0:
        return _JUDGEHOST
    print("Without isolate, the judgehost needs root to make cgroups. Starting it through sudo.")
    if subprocess.run(["sudo", "true"]).returncode:
        raise CannotRunError("sudo refused. Run this as root, or `make install-isolate` first.")
    names = {name for name in os.environ if name.startswith("JUDGEHOST_") or name == SITE_VARIABLE}
    kept = ",".join(sorted({*names, "JUDGEHOST_TOKEN", "JUDGEHOST_ALLOW_PLAIN_HTTP"}))
    # -B: root must leave no bytecode in the user's checkout.
    return ["sudo", f"--preserve-env={kept}", sys.executable, "-B", *_JUDGEHOST[1:]]


def _answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _check_running(**programs: subprocess.Popen[bytes]) -> None:
    time.sleep(0.1)
    for name, process in programs.items():
        if process.poll() is not None:
            raise CannotRunError(f"The {name} has stopped. Its messages are above.")

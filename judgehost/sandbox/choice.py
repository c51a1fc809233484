"""Picks the back end, by a real run in it."""

import logging
import threading
from collections.abc import Callable

from judgehost.config import Settings
from judgehost.contract.text import printable
from judgehost.sandbox.bubblewrap import Bubblewrap
from judgehost.sandbox.capture import Sink, capture
from judgehost.sandbox.gvisor import Gvisor
from judgehost.sandbox.interface import RunLimits, Sandbox, SandboxError, View
from judgehost.sandbox.isolate import OLDEST_USABLE, OLDEST_WITHOUT_LEAKS, Isolate

log = logging.getLogger(__name__)

REMEDIES = {
    "isolate": "Install isolate 2.6 or newer (`make install-isolate`) and start isolate.service; "
    "it needs cgroup v2. Older ones have known security holes, and run only with "
    "JUDGEHOST_SANDBOX=isolate.",
    "bubblewrap": "Install the packages bubblewrap and libseccomp2, and run as root "
    "(in a container, a privileged one).",
    "gvisor": "Install the packages runsc, bubblewrap, libseccomp2, gcc and libc6-dev, "
    "and run as root.",
}


def candidates(settings: Settings) -> tuple[str, ...]:
    # Not gVisor: it makes system calls so slow that time limits have to be set with it in mind.
    return ("isolate", "bubblewrap") if settings.sandbox == "auto" else (settings.sandbox,)


def open_sandbox(settings: Settings) -> Sandbox:
    failures = []
    for name in candidates(settings):
        try:
            return open_back_end(name, settings)
        except (SandboxError, OSError) as error:
            log.info("Not using %s: %s", name, error)
            failures.append(f"{name}: {error}\n  {REMEDIES[name]}")
    raise SandboxError("No sandbox works on this host.\n" + "\n".join(failures))


def open_back_end(name: str, settings: Settings) -> Sandbox:
    oldest_isolate = OLDEST_WITHOUT_LEAKS if settings.sandbox == "auto" else OLDEST_USABLE
    back_ends: dict[str, Callable[[], Sandbox]] = {
        "isolate": lambda: Isolate(settings.first_box, oldest_isolate),
        "bubblewrap": lambda: Bubblewrap(settings.first_uid),
        "gvisor": lambda: Gvisor(settings.first_uid),
    }
    return _probed(back_ends[name]())


def _probed(sandbox: Sandbox) -> Sandbox:
    output = Sink(1000)
    try:
        with sandbox.box(View({})) as box:
            outcome, _ = capture(
                box,
                ["/bin/sh", "-c", "echo > scratch && exit 42"],
                RunLimits(cpu_s=10, wall_s=30, memory_mib=64, file_mib=1),
                stdout=output,
                stderr=output,
                output_bytes=1 << 20,
                cancelled=threading.Event(),
            )
        if outcome.status != 42:
            raise SandboxError(f"a trial run ended with {outcome.status}: {printable(output.head)}")
    except BaseException:
        sandbox.close()
        raise
    return sandbox

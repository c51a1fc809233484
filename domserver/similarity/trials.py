"""Parsers take quadratic time and memory on some texts, and cannot be interrupted.

So a long source is first tried in a child process, which a timer ends.
"""

import os
import signal
from collections.abc import Callable

_ALWAYS_SAFE = 8 << 10  # bytes
_BASE_S = 0.25


def try_first(read: Callable[[bytes], object], source: bytes, seconds_a_mib: float) -> None:
    """Raises TimeoutError if it takes more of the processor's time, or crashes its reader."""
    if len(source) <= _ALWAYS_SAFE:
        return
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, _BASE_S + seconds_a_mib * len(source) / (1 << 20))
            read(source)
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1]:
        raise TimeoutError

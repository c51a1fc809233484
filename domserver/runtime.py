"""What the application needs from whatever runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

T = TypeVar("T")

# In the WSGI environment, where the server can tell: a function, true while the client is there.
IS_CONNECTED = "juryroom.is_connected"


class Offload(Protocol):
    """Calls a function that blocks outside Python, such as a sync to disk or a password hash."""

    def __call__(self, function: Callable[[], T], /) -> T: ...


def call_directly(function: Callable[[], T], /) -> T:
    return function()


@dataclass(frozen=True)
class Runtime:
    """The default suits ordinary threads. `serving` passes one for its event loop."""

    offload: Offload = call_directly
    socket_mode: str = "threading"
    has_event_loop: bool = False  # then long work must run in other processes

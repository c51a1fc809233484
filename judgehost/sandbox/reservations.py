"""Keeps the judgehosts of one machine from sharing a user id or a box id."""

import errno
import socket
from collections.abc import Iterable, Iterator

IDS_PER_KIND = 500


class Reservation:
    """Holds an abstract socket name: it takes no privilege, and ends with its holders."""

    def __init__(self, kind: str, number: int) -> None:
        self.number = number
        self.holder = socket.socket(socket.AF_UNIX)
        try:
            self.holder.bind(f"\0juryroom/{kind}/{number}")
        except OSError:
            self.holder.close()
            raise

    def release(self) -> None:
        self.holder.close()


def reserve_each(kind: str, numbers: Iterable[int]) -> Iterator[Reservation]:
    """Reserves the free ones, as the caller asks for them."""
    for number in numbers:
        try:
            reservation = Reservation(kind, number)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            yield reservation

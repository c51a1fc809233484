"""The server's clock. Instants and spans are whole milliseconds everywhere."""

import time

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE


def now() -> int:
    return time.time_ns() // 1_000_000

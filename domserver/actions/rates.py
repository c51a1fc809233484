"""How often a team may do something. The stored rows are the count, so all servers agree."""

import math
from typing import Any

from sqlalchemy import Select

from domserver.clock import SECOND
from domserver.errors import TooOftenError
from domserver.storage.writing import Transaction


def limit_rate(tx: Transaction, times: Select[Any], count: int, period: int, noun: str) -> None:
    """`times` selects the instants of the earlier ones. The caller holds a lock against races."""
    time = times.selected_columns[0]
    oldest = tx.session.scalar(
        times.where(time > tx.now - period).order_by(time.desc()).offset(count - 1).limit(1)
    )
    if oldest is not None:
        wait_s = math.ceil((oldest + period - tx.now) / SECOND)
        raise TooOftenError(
            f"The limit is {count} {noun} in {_in_words(period // SECOND)}. "
            f"Try again in {_in_words(wait_s)}.",
            retry_after_s=wait_s,
        )


def _in_words(seconds: int) -> str:
    """From a minute on, rounded up to minutes."""
    count, unit = (seconds, "second") if seconds < 60 else (math.ceil(seconds / 60), "minute")
    return f"1 {unit}" if count == 1 else f"{count} {unit}s"

"""The problem set and, for the jury, a problem's tests and its package."""

from pathlib import Path

from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.queries.visibility import sees_statements
from domserver.storage.store import current_store


def get_problemset(contest: ContestView, audience: Audience) -> tuple[Path, str] | None:
    """Where it lies, and its name. None if there is none, or none yet for this audience."""
    if not (contest.problemset and sees_statements(contest, audience)):
        return None
    return current_store().blobs.path(contest.problemset.blob.sha256), contest.problemset.name

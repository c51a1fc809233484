"""Starts a check for copies. Only the process that runs it imports the detector."""

from domserver.progress import Progress
from domserver.tasks import Outcome


def check_for_copies(given: str, progress: Progress) -> Outcome:
    """`given` is the contest's id."""
    from domserver.tasks.similarity_check import check_contest

    return check_contest(given, progress)

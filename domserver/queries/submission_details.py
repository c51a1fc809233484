"""A contest submission's sources, for its team or the jury."""

from typing import NamedTuple

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.judged import source_files
from domserver.queries.submissions import list_submissions
from judgehost.contract.messages import SourceFile


class SubmissionDetails(NamedTuple):
    files: list[SourceFile]


def get_details(contest: ContestView, audience: Audience, submission_id: str) -> SubmissionDetails:
    for found in list_submissions(contest, audience, only_open=True, submission_id=submission_id):
        return SubmissionDetails(source_files(found.key))
    raise NotFoundError("You have no such submission to see.")

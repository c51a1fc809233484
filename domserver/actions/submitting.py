"""Taking a submission."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_contest, refuse_if_final
from domserver.auth.audience import Audience
from domserver.errors import ForbiddenError, RefusedError
from domserver.formats.solutions import solution_of
from domserver.storage.models.contests import ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Lane
from domserver.storage.models.submissions import Mode, Submission, SubmissionFile
from domserver.storage.models.teams import Participation
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.messages import SourceFile


@dataclass(frozen=True, kw_only=True)
class Upload:
    """Ids are external, and unchecked."""

    problem: str
    language: str | None  # None: the files' names tell
    files: Sequence[SourceFile]  # pasted code has the name ""
    time: int
    entry_point: str | None = None
    team: str | None = None
    address: str | None = None
    client_token: str | None = None


@action
def submit(tx: Transaction, contest_id: int, sender: Audience, upload: Upload) -> int:
    """Returns the submission's number. One that comes after the end is judged but not scored."""
    if "\0" in f"{upload.problem}{upload.team}":
        raise RefusedError("An id holds a NUL character.")
    contest = lock_contest(tx, contest_id)
    participation = _participation(tx, contest_id, sender, upload.team)
    if contest.start is None or upload.time < (participation.starts or contest.start):
        raise ForbiddenError("The contest has not started for this team.")
    if upload.time < (participation.ends or contest.schedule.end or 0):
        refuse_if_final(contest)
    problem = tx.session.execute(
        select(ContestProblem.id, ProblemVersion.problem_id, ProblemVersion.manifest)
        .join(ContestProblem.version)
        .where(
            ContestProblem.contest_id == contest_id, ContestProblem.external_id == upload.problem
        )
    ).first()
    if problem is None:
        raise RefusedError(f"The contest has no problem {upload.problem!r}.")

    offered = dict(
        tx.session.execute(
            select(ContestLanguage.external_id, ContestLanguage.id).filter_by(
                contest_id=contest_id, name=None
            )
        ).all()
    )
    model = current_store().blobs.problem(problem.manifest)
    solution = solution_of(model, offered, upload.files, upload.language, upload.entry_point)

    digest = None
    if upload.client_token:
        # With the content, so that changed code sent from a form that was used before is new.
        request = (upload.client_token, participation.id, problem.id, solution)
        digest = hashlib.sha256(msgspec.json.encode(request)).hexdigest()
        if number := tx.session.scalar(select(Submission.number).filter_by(request_digest=digest)):
            return number

    contest.last_submission_number = number = contest.last_submission_number + 1
    submission = Submission(
        contest_id=contest_id,
        number=number,
        external_id=str(number),
        participation_id=participation.id,
        contest_problem_id=problem.id,
        problem_id=problem.problem_id,
        account_id=sender.account_id,
        mode=Mode.SUBMIT,
        language=solution.language,
        entry_point=solution.entry_point,
        time=upload.time,
        address=upload.address,
        request_digest=digest,
    )
    tx.session.add(submission)
    tx.session.flush()
    tx.session.add_all(
        SubmissionFile(submission_id=submission.id, name=file.name, content=file.content)
        for file in solution.files
    )
    tx.session.add(
        Job(
            submission_id=submission.id,
            contest_problem_id=problem.id,
            contest_language_id=offered[solution.language],
            lane=Lane.CONTEST,
            queued=tx.now,
        )
    )
    tx.log(EventKind.SUBMISSION, str(number), contest_id, submission.id)
    return number


def _participation(tx: Transaction, contest_id: int, sender: Audience, team: str | None) -> Any:
    columns = (
        Participation.id,
        Participation.external_id,
        Participation.starts,
        Participation.ends,
    )
    query = select(*columns).filter_by(contest_id=contest_id)
    if sender.is_admin:
        found = tx.session.execute(query.filter_by(external_id=team)).first()
        if found is None:
            raise RefusedError("An admin's submission must name one of the contest's teams.")
    else:
        found = tx.session.execute(query.filter_by(team_id=sender.team_id)).first()
        if found is None:
            raise ForbiddenError("Your team is not in this contest.")
        if team not in (None, found.external_id):
            raise ForbiddenError("A team can submit only as itself.")
    return found

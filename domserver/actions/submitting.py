"""Taking a contest's submission. It is the busiest write, so its statements are built once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Integer, and_, bindparam, func, insert, select, update

from domserver.actions import action
from domserver.actions.contests import refuse_if_final
from domserver.actions.enqueuing import enqueue
from domserver.actions.rates import limit_rate
from domserver.auth.audience import Audience
from domserver.clock import HOUR, MINUTE
from domserver.errors import ForbiddenError, RefusedError
from domserver.formats.solutions import solution_of
from domserver.storage.models.contests import Contest, ContestLanguage, schedule_of
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.submissions import Mode, Submission, SubmissionFile
from domserver.storage.models.teams import Participation
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.messages import Solution, SourceFile
from judgehost.contract.problem import Problem

# For one team, by period. The first lets it send every problem twice in the last minute.
RATES = {MINUTE: 60, HOUR: 600}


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


@dataclass(frozen=True)
class Checked:
    """An upload that the judge can take."""

    upload: Upload
    contest_problem_id: int
    problem_id: int
    problem: Problem
    contest_language_id: int
    solution: Solution

    def digest(self, *sender: Any) -> str | None:
        """With the content, so that changed code sent from a form that was used before is new."""
        if not self.upload.client_token:
            return None
        request = (self.upload.client_token, *sender, self.contest_problem_id, self.solution)
        return hashlib.sha256(msgspec.json.encode(request)).hexdigest()


class Receipt(NamedTuple):
    key: int
    id: str  # in a contest, the number
    language: str
    in_time: bool


_contest = bindparam("contest", type_=Integer)
_TEAM = (
    select(Contest.__table__, Participation.id.label("team"), Participation.starts)
    .add_columns(Participation.external_id.label("team_id"), Participation.ends)
    .join(Participation, Participation.contest_id == Contest.id)
    .where(Contest.id == _contest)
)
_OWN_TEAM = _TEAM.where(Participation.team_id == bindparam("team"))
_NAMED_TEAM = _TEAM.where(Participation.external_id == bindparam("team"))
_PROBLEM_AND_LANGUAGES = (
    select(ContestProblem.id, ProblemVersion.problem_id, ProblemVersion.manifest)
    .add_columns(ContestLanguage.external_id, ContestLanguage.id)
    .join(ContestProblem.version)
    .outerjoin(
        ContestLanguage,
        and_(ContestLanguage.contest_id == _contest, ContestLanguage.name.is_(None)),
    )
    .where(
        ContestProblem.contest_id == _contest, ContestProblem.external_id == bindparam("problem")
    )
)
_COUNT_ON = (
    update(Contest)
    .where(Contest.id == _contest)
    .values(last_submission_number=Contest.last_submission_number + bindparam("step"))
    .returning(Contest.last_submission_number, Contest.finalized)
)
_EARLIER = select(
    select(Submission.number).filter_by(request_digest=bindparam("digest")).scalar_subquery(),
    select(func.count()).where(Submission.participation_id == bindparam("team")).scalar_subquery(),
)
_NEW_SUBMISSION = insert(Submission).returning(Submission.id)
_NEW_FILES = insert(SubmissionFile)


@action
def submit(tx: Transaction, contest_id: int, sender: Audience, upload: Upload) -> int:
    """Returns the submission's number."""
    taken = take_submission(tx, contest_id, sender, upload)
    return int(taken.id if isinstance(taken, Receipt) else taken)


def take_submission(
    tx: Transaction, contest_id: int, sender: Audience, upload: Upload
) -> Receipt | str:
    """A repeat gets the earlier one's id. One after the end is judged but not scored."""
    entry = started_entry(tx, contest_id, sender, upload)
    checked = check(tx, contest_id, upload)
    digest = checked.digest(entry.team)

    # This locks the contest until the commit, so whatever can be done before is done before.
    execute = tx.connection.execute
    contest: Any = execute(_COUNT_ON, {"contest": contest_id, "step": 1}).one()
    repeated, earlier = execute(_EARLIER, {"digest": digest, "team": entry.team}).one()
    if repeated:
        execute(_COUNT_ON, {"contest": contest_id, "step": -1})
        return str(repeated)
    if in_time := upload.time < (entry.ends or schedule_of(entry).end or 0):
        refuse_if_final(contest)
    for period, count in RATES.items():
        if earlier >= count and not sender.is_admin:
            times = select(Submission.time).filter_by(participation_id=entry.team)
            limit_rate(tx, times, count, period, "submissions")

    number: int = contest.last_submission_number
    key = store(
        tx,
        checked,
        contest_id=contest_id,
        number=number,
        external_id=str(number),
        participation_id=entry.team,
        account_id=sender.account_id,
        mode=Mode.SUBMIT,
        request_digest=digest,
    )
    if sender.is_admin:
        tx.audit(contest_id, f"Made submission {number} for team {entry.team_id}")
    return Receipt(key, str(number), checked.solution.language, in_time)


def started_entry(tx: Transaction, contest_id: int, sender: Audience, upload: Upload) -> Any:
    """The contest's row, with the participation for which the upload is sent."""
    if "\0" in f"{upload.problem}{upload.team}":
        raise RefusedError("An id holds a NUL character.")
    query, team = (_NAMED_TEAM, upload.team) if sender.is_admin else (_OWN_TEAM, sender.team_id)
    entry = tx.connection.execute(query, {"contest": contest_id, "team": team}).first()
    if entry is None and sender.is_admin:
        raise RefusedError("An admin's submission must name one of the contest's teams.")
    if entry is None:
        raise ForbiddenError("Your team is not in this contest.")
    if upload.team not in (None, entry.team_id):
        raise ForbiddenError("A team can submit only as itself.")
    if entry.start is None or upload.time < (entry.starts or entry.start):
        raise ForbiddenError("The contest has not started for this team.")
    return entry


def check(tx: Transaction, contest_id: int, upload: Upload) -> Checked:
    wanted = {"contest": contest_id, "problem": upload.problem}
    rows = tx.connection.execute(_PROBLEM_AND_LANGUAGES, wanted).all()
    if not rows:
        raise RefusedError(f"The contest has no problem {upload.problem!r}.")
    key, problem_id, manifest, *_ = rows[0]
    offered = {language: language_key for *_, language, language_key in rows}
    problem = current_store().blobs.problem(manifest)
    solution = solution_of(problem, offered, upload.files, upload.language, upload.entry_point)
    return Checked(upload, key, problem_id, problem, offered[solution.language], solution)


def store(tx: Transaction, checked: Checked, **columns: Any) -> int:
    """With its files, its job and its event. Returns its key."""
    columns |= {
        "contest_problem_id": checked.contest_problem_id,
        "problem_id": checked.problem_id,
        "language": checked.solution.language,
        "entry_point": checked.solution.entry_point,
        "time": checked.upload.time,
        "address": checked.upload.address,
    }
    execute = tx.connection.execute
    key: int = execute(_NEW_SUBMISSION, columns).scalar_one()
    files = checked.solution.files
    execute(
        _NEW_FILES, [{"submission_id": key, "name": it.name, "content": it.content} for it in files]
    )
    enqueue(tx, Submission(id=key, **columns), checked.contest_language_id)
    tx.log(EventKind.SUBMISSION, columns["external_id"], columns.get("contest_id"), key)
    return key

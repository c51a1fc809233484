"""A past contest's submissions and judgements. None of it is judged again."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlalchemy import and_, insert, select

from domserver.actions.importing.rows import ContestImport
from domserver.formats.history import History, PastJudgement, PastSubmission
from domserver.storage.base import Base
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Judgement, Mode, Submission, SubmissionFile
from domserver.storage.models.teams import Participation

_BATCH = 10_000
_MAX_DIGITS = 9


def sync_history(target: ContestImport, history: History, rehearse: bool) -> None:
    """Adds what the contest lacks. A verdict that it has, perhaps from a rejudge, stands."""
    session, contest = target.tx.session, target.contest
    session.flush()
    teams, problems = target.rows(Participation), target.rows(ContestProblem)
    stored = {
        row.external_id: row
        for row in session.execute(
            select(Submission.__table__, Judgement.id.label("judgement"))
            .outerjoin(
                Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current)
            )
            .where(Submission.contest_id == contest.id)
        )
    }
    for past in history.submissions:
        identity = (teams[past.team].id, problems[past.problem].id, past.time)
        row = stored.get(past.id)
        if row and (row.participation_id, row.contest_problem_id, row.time) != identity:
            target.faults.add(
                "submissions.json", f"{past.id!r}: the contest has another with this id"
            )
    new = [past for past in history.submissions if past.id not in stored]
    unjudged = [
        name for name in history.judgements if name not in stored or not stored[name].judgement
    ]
    if rehearse or target.faults.faults or not (new or unjudged):
        return

    def add(model: type[Base], rows: Iterator[dict[str, Any]]) -> None:
        while batch := list(islice(rows, _BATCH)):
            session.connection().execute(insert(model), batch)

    numbers = _numbers(new, {row.number for row in stored.values()})
    add(
        Submission,
        (
            {
                "contest_id": contest.id,
                "number": number,
                "external_id": past.id,
                "participation_id": teams[past.team].id,
                "contest_problem_id": problems[past.problem].id,
                "problem_id": problems[past.problem].version.problem_id,
                "mode": Mode.SUBMIT,
                "language": past.language,
                "entry_point": past.entry_point,
                "time": past.time,
            }
            for past, number in zip(new, numbers, strict=True)
        ),
    )
    # Later submissions take their number as their id, which must not be in use.
    ids = (int(past.id) for past in new if _is_number(past.id))
    contest.last_submission_number = max(contest.last_submission_number, *numbers, *ids, 0)
    keys = dict(
        session.execute(
            select(Submission.external_id, Submission.id).filter_by(contest_id=contest.id)
        ).all()
    )
    add(
        SubmissionFile,
        (
            {"submission_id": keys[past.id], "name": file.name, "content": file.content}
            for past in new
            for file in past.files
        ),
    )
    add(Judgement, (_judgement(keys[name], history.judgements[name]) for name in unjudged))
    target.tx.log(EventKind.HISTORY, contest.external_id, contest.id)


def _is_number(name: str) -> bool:
    return name.isdecimal() and not name.startswith("0") and len(name) <= _MAX_DIGITS


def _numbers(new: list[PastSubmission], taken: set[int]) -> list[int]:
    """Numbers order submissions with the same time: by their ids, or else as the file does."""
    if all(_is_number(past.id) and int(past.id) not in taken for past in new):
        return [int(past.id) for past in new]
    first = max(taken, default=0) + 1
    by_time = sorted(new, key=lambda past: past.time)
    numbers = {past.id: number for number, past in enumerate(by_time, first)}
    return [numbers[past.id] for past in new]


def _judgement(submission_id: int, past: PastJudgement) -> dict[str, Any]:
    values = past._asdict()
    return {
        "external_id": values.pop("id"),
        "submission_id": submission_id,
        "is_current": True,
    } | values

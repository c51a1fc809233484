"""What someone has sent, of any kind: a contest's submission, practice or a test run."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.queries.archive import archived_from
from domserver.queries.contests import ContestView, contest_with_key, get_contest
from domserver.queries.places import Place, place_of
from domserver.queries.problems import list_problems
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.scoring.judgement_types import JudgementType
from domserver.scoring.rules import IoiRules
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Judgement, Mode, Submission


class Sent(NamedTuple):
    key: int
    id: str  # `CONTEST:NUMBER`, or a random one
    place: Place
    mode: Mode
    language: str
    time: int
    verdict: JudgementType | None = None
    score: Decimal | None = None
    judgement_id: str | None = None
    in_time: bool = True
    ignored: bool = False
    contest_time: int | None = None

    @property
    def number(self) -> int | None:
        return int(self.id.rpartition(":")[2]) if ":" in self.id else None


def id_in_contest(contest_id: str, number: int | str) -> str:
    return f"{contest_id}:{number}"


def full_id(place: Place, mode: Mode, own_id: str) -> str:
    counts = mode is Mode.SUBMIT and not place.archived
    return id_in_contest(place.contest.id, own_id) if counts else own_id


def get_sent(audience: Audience, sent_id: str) -> Sent:
    found = []
    if parts := re.fullmatch(r"(.+):([0-9]{1,9})", sent_id):
        contest = get_contest(parts[1], audience)
        views = list_submissions(contest, audience, only_open=True, number=int(parts[2]))
        found = in_contest(contest, audience, views)
    elif rows := _outside_contests(audience, Submission.external_id == sent_id):
        contest, key = contest_with_key(rows[0].contest_key), rows[0].contest_problem_id
        if archived := archived_from(contest, audience).get(key):
            found = [_of_row(rows[0], place_of(archived))]
        elif rows[0].mode is Mode.RUN:
            problems = (it for it in list_problems(contest, audience) if it.key == key)
            found = [_of_row(rows[0], Place(contest, it)) for it in problems]
    if not found:
        raise NotFoundError("You have no such submission to see.")
    return found[0]


def in_contest(contest: ContestView, audience: Audience, views: list[SubmissionView]) -> list[Sent]:
    problems = {it.id: it for it in list_problems(contest, audience)} if views else {}
    return [
        Sent(
            key=it.key,
            id=id_in_contest(contest.id, it.number),
            place=Place(contest, problems[it.problem_id]),
            mode=Mode.SUBMIT,
            language=it.language,
            time=it.time,
            verdict=it.verdict,
            score=it.score,
            judgement_id=it.judgement_id,
            in_time=it.in_time,
            ignored=it.ignored,
            contest_time=it.contest_time,
        )
        for it in views
    ]


def history(place: Place, audience: Audience, newest: int) -> list[Sent]:
    """One's own submissions to a problem, without test runs."""
    if place.archived:
        of_problem = Submission.contest_problem_id == place.problem.key
        rows = _outside_contests(audience, of_problem, Submission.mode == Mode.SUBMIT, count=newest)
        return [_of_row(row, place) for row in rows]
    views = list_submissions(
        place.contest, audience, only_open=True, problem_key=place.problem.key, newest=newest
    )
    return in_contest(place.contest, audience, views)


def _outside_contests(audience: Audience, *conditions: ColumnElement[bool], count: int = 1) -> Any:
    return db.session.execute(
        select(Submission.id, Submission.external_id, Submission.contest_problem_id)
        .add_columns(Submission.mode, Submission.language, Submission.time)
        .add_columns(Judgement.verdict, Judgement.subtasks, Judgement.external_id.label("judged"))
        .add_columns(ContestProblem.contest_id.label("contest_key"))
        .select_from(Submission)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.account_id == (audience.account_id or 0), Submission.contest_id.is_(None))
        .where(*conditions)
        .order_by(Submission.id.desc())
        .limit(count)
    ).all()


def _of_row(row: Any, place: Place) -> Sent:
    rounded = IoiRules(place.contest.options, {}).rounded
    is_scored = row.subtasks and row.mode is Mode.SUBMIT and place.contest.options.scoring == "ioi"
    return Sent(
        key=row.id,
        id=row.external_id,
        place=place,
        mode=row.mode,
        language=row.language,
        time=row.time,
        verdict=place.contest.judgement_types.get(row.verdict),
        score=sum(map(rounded, row.subtasks), Decimal(0)) if is_scored else None,
        judgement_id=row.judged,
    )

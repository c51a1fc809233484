"""The clarifications that an audience may read."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, case, false, func, null, or_, select, true
from sqlalchemy.orm import aliased

from domserver.auth.audience import Audience
from domserver.errors import ForbiddenError, NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.problems import get_problem
from domserver.queries.teams import own_team
from domserver.queries.visibility import sees_problems, sees_statements
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.clarifications import CannedAnswers, Clarification
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.teams import Participation

USUAL_ANSWERS = (
    "Yes.",
    "No.",
    "No comment, read the problem statement.",
    "Someone will come to your seat.",
)


class ClarificationView(NamedTuple):
    key: int  # it counts private ones, so only the jury may be shown it
    id: str
    from_team_id: str | None
    from_team_name: str | None
    to_team_id: str | None
    to_team_name: str | None
    reply_to_id: str | None  # None where the audience may not read that one
    problem_id: str | None
    problem_label: str | None
    category: str | None
    text: str
    time: int
    is_open: bool
    author: str | None  # these two only for the jury
    claimed_by: str | None
    contest_time: int


Thread = list[ClarificationView]  # a message, and the replies to it


class _Reader(NamedTuple):
    contest_key: int
    is_jury: bool
    team_id: int | None
    sees_problems: bool
    sees_statements: bool

    @classmethod
    def of(cls, contest: ContestView, audience: Audience) -> "_Reader":
        sees = sees_problems(contest, audience), sees_statements(contest, audience)
        return cls(contest.key, audience.is_jury, audience.team_id, *sees)


def list_clarifications(
    contest: ContestView,
    audience: Audience,
    *conditions: ColumnElement[bool],
    ids: Collection[str] | None = None,
    after: int | None = None,
    oldest: int | None = None,
    newest: int | None = None,
) -> list[ClarificationView]:
    """In the order of their keys, at most `oldest`. Or, with `newest`, from the latest down."""
    query = _views(contest, audience).where(*conditions)
    if ids is not None:
        query = query.where(Clarification.external_id.in_(ids))
    if after is not None:
        query = query.where(Clarification.id > after)
    query = query.order_by(Clarification.id.desc() if newest else Clarification.id)
    return [
        ClarificationView._make((*row, contest.schedule.contest_time(row.time)))
        for row in db.session.execute(query.limit(newest or oldest))
    ]


def threads(
    contest: ContestView,
    audience: Audience,
    size: int,
    before: str | None = None,
    problem: str | None = None,
    category: str | None = None,
) -> tuple[list[Thread], str | None]:
    """The latest messages, each reply under its question, and `before` for the next page."""
    chosen: list[ColumnElement[bool]] = [~Clarification.is_open] if audience.is_jury else []
    if before:
        known = list_clarifications(contest, audience, ids=[before])
        chosen.append(Clarification.id < (known[0].key if known else 0))
    if problem:
        chosen.append(ContestProblem.external_id == problem)
    if category:
        chosen.append(Clarification.category == category)
    latest = list_clarifications(contest, audience, *chosen, newest=size + 1)
    found: dict[str, Thread] = {it.reply_to_id or it.id: [] for it in latest[:size]}
    for it in list_clarifications(contest, audience, _in_threads(found)):
        if it.id in found:
            found[it.id].insert(0, it)
        if it.reply_to_id in found:
            found[it.reply_to_id].append(it)
    return list(found.values()), latest[size - 1].id if len(latest) > size else None


def thread_of(contest: ContestView, audience: Audience, first: str) -> Thread:
    return list_clarifications(contest, audience, _in_threads([first]))


def open_questions(
    contest: ContestView, audience: Audience, oldest: int | None = None
) -> list[ClarificationView]:
    return list_clarifications(contest, audience, Clarification.is_open == true(), oldest=oldest)


def count_open_questions(contest: ContestView) -> int:
    """For the jury."""
    return _count(Clarification.contest_id == contest.key, Clarification.is_open == true())


def count_received(contest: ContestView, audience: Audience) -> int:
    """Answers and announcements."""
    return _count_received(_Reader.of(contest, audience))


def recipients_of(contest: ContestView, ids: Collection[str]) -> dict[str, int | None]:
    """The key of the team that sent or gets each, or None where it is for all."""
    party = func.coalesce(Clarification.sender_id, Clarification.recipient_id)
    query = (
        select(Clarification.external_id, Participation.team_id)
        .outerjoin(Participation, Participation.id == party)
        .where(Clarification.contest_id == contest.key, Clarification.external_id.in_(ids))
    )
    return dict(db.session.execute(query).all())


def canned_answers(contest: ContestView) -> tuple[str, ...]:
    stored = db.session.scalar(select(CannedAnswers.answers).filter_by(contest_id=contest.key))
    return USUAL_ANSWERS if stored is None else stored


def require_askable(
    contest: ContestView, audience: Audience, problem: str | None, reply_to: str | None = None
) -> str:
    """A team may refer only to what it can read. Returns the team's id."""
    if (team := own_team(contest, audience)) is None:
        raise ForbiddenError("Your team is not in this contest.")
    if problem is not None:
        get_problem(contest, audience, problem)
    if reply_to is not None and (
        "\0" in reply_to or not list_clarifications(contest, audience, ids=[reply_to])
    ):
        raise NotFoundError(f"The contest has no clarification {reply_to!r}.")
    return team.id


@remembered(EventKind.CLARIFICATION, EventKind.CONTEST, EventKind.PROBLEM, EventKind.TEAM)
def _count_received(reader: _Reader) -> int:
    return _count(_visible(Clarification, reader), Clarification.sender_id.is_(None))


def _in_threads(firsts: Collection[str]) -> ColumnElement[bool]:
    return Clarification.external_id.in_(firsts) | Clarification.reply_to.in_(firsts)


def _count(*conditions: ColumnElement[bool]) -> int:
    return db.session.scalar(select(func.count(Clarification.id)).where(*conditions)) or 0


def _visible(it: Any, reader: _Reader) -> ColumnElement[bool]:
    """What is said about a problem is as secret as its statement, except to the team that asked."""
    in_contest: ColumnElement[bool] = it.contest_id == reader.contest_key
    if reader.is_jury:
        return in_contest
    own = (
        select(Participation.id)
        .filter_by(contest_id=reader.contest_key, team_id=reader.team_id or 0)
        .scalar_subquery()
    )
    # Each of the three has an index.
    addressed = or_(
        it.sender_id == own,
        it.recipient_id == own,
        and_(in_contest, it.sender_id.is_(None), it.recipient_id.is_(None)),
    )
    if reader.sees_statements:
        return addressed
    asked = or_(it.sender_id == own, and_(it.recipient_id == own, it.reply_to.is_not(None)))
    is_safe = or_(it.contest_problem_id.is_(None), asked if reader.sees_problems else false())
    return and_(addressed, is_safe)


def _views(contest: ContestView, audience: Audience) -> Select[*tuple[Any, ...]]:
    sender, recipient = aliased(Participation), aliased(Participation)
    earlier, reader = aliased(Clarification), _Reader.of(contest, audience)
    is_readable = (
        select(earlier.id)
        .where(earlier.external_id == Clarification.reply_to, earlier.contest_id == contest.key)
        .where(_visible(earlier, reader))
        .exists()
    )
    columns = (
        Clarification.id,
        Clarification.external_id,
        sender.external_id,
        func.coalesce(sender.display_name, sender.name),
        recipient.external_id,
        func.coalesce(recipient.display_name, recipient.name),
        case((is_readable, Clarification.reply_to)),
        ContestProblem.external_id,
        ContestProblem.label,
        Clarification.category,
        Clarification.text,
        Clarification.time,
        Clarification.is_open,
        Clarification.author if audience.is_jury else null(),
        Clarification.claimed_by if audience.is_jury else null(),
    )
    return (
        select(*columns)
        .select_from(Clarification)
        .outerjoin(sender, sender.id == Clarification.sender_id)
        .outerjoin(recipient, recipient.id == Clarification.recipient_id)
        .outerjoin(ContestProblem, ContestProblem.id == Clarification.contest_problem_id)
        .where(_visible(Clarification, reader))
    )

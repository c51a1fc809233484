"""What an audience may see of a contest. No other module decides this, or applies the freeze."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
from sqlalchemy import ColumnElement, and_, false, func, select, true

from domserver import clock
from domserver.auth.audience import Audience
from domserver.errors import ForbiddenError
from domserver.queries.contests import ContestView
from domserver.scoring.judgement_types import ICPC_EQUIVALENTS, JudgementType
from domserver.storage.base import db
from domserver.storage.hints import of_many
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.unfinished import in_time


def sees_problems(contest: ContestView, audience: Audience) -> bool:
    """That there are problems, and their labels."""
    return audience.is_jury or contest.state.started is not None


def sees_statements(contest: ContestView, audience: Audience) -> bool:
    """Where teams start at different times, only inside one's own window, until all are over."""
    if audience.is_jury or not contest.has_own_starts or contest.state.ended:
        return sees_problems(contest, audience)
    own = db.session.execute(
        select(Participation.starts, Participation.ends).filter_by(
            contest_id=contest.key, team_id=audience.team_id or 0
        )
    ).first()
    if own is None or not contest.schedule.start or not contest.schedule.end:
        return False
    return bool(
        (own.starts or contest.schedule.start) <= clock.now() < (own.ends or contest.schedule.end)
    )


def sees_standings(contest: ContestView, audience: Audience) -> bool:
    return audience.is_jury or not contest.options.hide_scoreboard


def require_standings(contest: ContestView, audience: Audience) -> None:
    if not sees_standings(contest, audience):
        raise ForbiddenError("This contest's scoreboard is hidden.")


def hidden_from(contest: ContestView, audience: Audience) -> int | None:
    """Other teams' results are hidden if they were submitted at this instant or later."""
    return None if audience.is_jury or contest.state.thawed else contest.schedule.freeze


def is_frozen_for(contest: ContestView, audience: Audience) -> bool:
    return contest.state.frozen is not None and hidden_from(contest, audience) is not None


def before_the_thaw(contest: ContestView) -> ContestView:
    """For the ceremony, which starts from what the public saw."""
    options = msgspec.structs.replace(contest.options, hide_scoreboard=False)
    return replace(contest, schedule=replace(contest.schedule, thaw=None), options=options)


def shown_types(contest: ContestView, audience: Audience) -> Mapping[str, JudgementType]:
    """By the id that is stored."""
    types = contest.judgement_types
    if audience.is_jury or not contest.options.icpc_verdicts:
        return types
    return {**types, **{exact: types[shown] for exact, shown in ICPC_EQUIVALENTS.items()}}


def is_open_to(audience: Audience) -> ColumnElement[bool]:
    """Whose sources and compiler messages the audience may read."""
    if audience.is_jury:
        return true()
    return Participation.team_id == audience.team_id if audience.team_id else false()


def open_submissions(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    """The same within a contest, and in terms of an index."""
    if audience.is_jury:
        return true()
    own = select(Participation.id).filter_by(contest_id=contest.key, team_id=audience.team_id or 0)
    return Submission.participation_id == own.correlate(None).scalar_subquery()


def visible_submissions(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    if not sees_problems(contest, audience):
        return false()
    others = in_time(contest.schedule) if sees_standings(contest, audience) else false()
    return and_(of_many(Submission.contest_id == contest.key), others | is_open_to(audience))


def visible_results(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    if audience.is_jury:
        return true()
    freeze = hidden_from(contest, audience)
    unfrozen = Submission.time < func.coalesce(Participation.freezes, freeze) if freeze else true()
    return and_(in_time(contest.schedule), unfrozen | is_open_to(audience))


def visible_judgement(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    """For an outer join, after which a hidden result looks like one that has not come."""
    return and_(
        Judgement.submission_id == Submission.id,
        Judgement.is_current,
        visible_results(contest, audience),
    )


def sees_test_results(audience: Audience) -> ColumnElement[bool]:
    """Teams get the verdict and scores alone: a run time would tell how far they got."""
    return true() if audience.is_jury else false()

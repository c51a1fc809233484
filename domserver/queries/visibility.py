"""What an audience may see. No other module decides this, and none other applies the freeze."""

from sqlalchemy import ColumnElement, and_, false, true

from domserver import clock
from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.storage.models import Judgement, Participation, Submission


def sees_problems(contest: ContestView, audience: Audience) -> bool:
    return audience.is_jury or contest.state.started is not None


def hidden_from(contest: ContestView, audience: Audience) -> int | None:
    """Other teams' results are hidden if they were submitted at this instant or later."""
    if audience.is_jury or contest.schedule.state(clock.now()).thawed:
        return None
    return contest.schedule.freeze


def in_time(contest: ContestView) -> ColumnElement[bool]:
    start, end = contest.schedule.start, contest.schedule.end
    return false() if start is None else and_(Submission.time >= start, Submission.time < end)


def is_open_to(audience: Audience) -> ColumnElement[bool]:
    """Whose sources and compiler messages the audience may read."""
    if audience.is_jury:
        return true()
    return Participation.team_id == audience.team_id if audience.team_id else false()


def visible_submissions(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    if not sees_problems(contest, audience):
        return false()
    return and_(Submission.contest_id == contest.key, in_time(contest) | is_open_to(audience))


def visible_results(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    if audience.is_jury:
        return true()
    freeze = hidden_from(contest, audience)
    unfrozen = true() if freeze is None else Submission.time < freeze
    return and_(in_time(contest), unfrozen | is_open_to(audience))


def visible_judgement(contest: ContestView, audience: Audience) -> ColumnElement[bool]:
    """For an outer join, after which a hidden result looks like one that has not come."""
    return and_(
        Judgement.submission_id == Submission.id,
        Judgement.is_current,
        visible_results(contest, audience),
    )


def sees_test_results(audience: Audience) -> ColumnElement[bool]:
    """Teams get the verdict alone: a run time would tell how far they got."""
    return true() if audience.is_jury else false()


def is_frozen_for(contest: ContestView, audience: Audience) -> bool:
    return contest.state.frozen is not None and hidden_from(contest, audience) is not None

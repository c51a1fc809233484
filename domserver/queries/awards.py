"""The awards that an admin has given."""

from typing import NamedTuple

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.queries.contests import ContestView
from domserver.queries.visibility import is_frozen_for
from domserver.storage.base import db
from domserver.storage.models.awards import GivenAward
from domserver.storage.models.teams import Participation


class AwardView(NamedTuple):
    id: str
    citation: str
    team_ids: list[str]


def given_awards(contest: ContestView, audience: Audience) -> list[AwardView]:
    """None in the freeze, since a program that gives them may go by the true results."""
    if is_frozen_for(contest, audience) or not (audience.is_jury or contest.state.started):
        return []
    query = select(GivenAward).filter_by(contest_id=contest.key).order_by(GivenAward.id)
    awards = db.session.scalars(query).all()
    teams = select(Participation.external_id).filter_by(contest_id=contest.key)
    present = set(db.session.scalars(teams)) if awards else set()
    return [
        AwardView(it.external_id, it.citation, [team for team in it.team_ids if team in present])
        for it in awards
    ]

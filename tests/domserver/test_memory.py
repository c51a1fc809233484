from sqlalchemy import select

from domserver.actions.adjustments import set_team_status, set_voided
from domserver.app import create_app
from domserver.auth.audience import JURY
from domserver.queries.contests import get_contest
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.log import EventKind
from domserver.storage.models.teams import Participation, TeamStatus


def test_what_is_remembered_is_read_again_after_any_servers_change_of_its_kind(site):
    reads = []

    @remembered(EventKind.TEAM)
    def status_of(team):
        reads.append(team)
        return db.session.scalar(select(Participation.status).filter_by(external_id=team))

    key = site.call(get_contest, "c", JURY).key
    other_server = create_app(site.settings)
    assert site.call(status_of, "1") == "active"
    site.call(set_voided, key, "a", True)
    assert (site.call(status_of, "1"), reads) == ("active", ["1"])
    with other_server.app_context():
        set_team_status(key, "1", TeamStatus.GUEST)
    with site.app.app_context():
        assert status_of("1") == "guest"
        set_team_status(key, "1", TeamStatus.HIDDEN)
        assert status_of("1") == "hidden"

"""What the tests of clarifications, balloons and printing share."""

import json
import re
from contextlib import contextmanager

import yaml
from sqlalchemy import event

from domserver.storage.base import db
from tests.packages import account

STAFF = [
    account("admin", "admin"),
    account("jury", "judge"),
    account("jury2", "judge"),
    account("runner", "balloons"),
    account("printer", "printing"),
]


def hall(names=("Team 1", "Team 2", "Team 3")):
    """Files for `write_contest`: teams with the seats A1, A2, B3 and so on, and staff."""
    teams = [
        {"id": str(n), "name": name, "location": {"description": f"{'AB'[n > 2]}{n}"}}
        for n, name in enumerate(names, 1)
    ]
    logins = [account(f"team{it['id']}", "team", team_id=it["id"]) for it in teams]
    return {"teams.json": json.dumps(teams), "accounts.yaml": yaml.safe_dump(STAFF + logins)}


def words_of(response):
    return " ".join(re.sub(r"<[^>]*>", " ", response.text.partition("<main")[2]).split())


@contextmanager
def counted_queries(site):
    statements = []
    engine = site.call(lambda: db.engine)

    def count(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(engine, "before_cursor_execute", count)
    yield statements
    event.remove(engine, "before_cursor_execute", count)


def queries_for(site, browser, address):
    browser.get(address)
    with counted_queries(site) as statements:
        assert browser.get(address).status_code == 200
    return sum("FROM events" not in it for it in statements)  # those go by time

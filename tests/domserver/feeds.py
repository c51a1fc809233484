"""A client of the event feed, which checks every line as it replays it."""

import copy
import json

from domserver.app import create_app
from tests.packages import password_of

COLLECTIONS = (
    *("judgement-types", "languages", "problems", "groups", "organizations", "teams", "persons"),
    *("accounts", "submissions", "judgements", "runs", "clarifications", "awards"),
)
_REFERRED = {
    "problem_id": "problems",
    "language_id": "languages",
    "submission_id": "submissions",
    "judgement_id": "judgements",
    "judgement_type_id": "judgement-types",
    "organization_id": "organizations",
    "reply_to_id": "clarifications",
    "group_ids": "groups",
    **dict.fromkeys(["team_id", "team_ids", "from_team_id", "to_team_id", "to_team_ids"], "teams"),
}


class Replay:
    def __init__(self, user=None, root="/api", **query):
        self.user, self.root, self.query = user, root, query
        self.objects = {kind: {} for kind in ("contest", "state", *COLLECTIONS)}
        self.token = None

    def get(self, site, path, **query):
        return site.app.test_client().get(
            f"{self.root}/contests/c/{path}",
            auth=self.user and (self.user, password_of(self.user)),
            query_string=self.query | query,
        )

    def read(self, site, at_most=None):
        """Resumes, and returns the events. With `at_most`, as if the connection broke there."""
        response = self.get(site, "event-feed", since_token=self.token or "", stream="false")
        assert response.status_code == 200, response.text
        return [self.apply(line) for line in response.text.splitlines()[:at_most] if line]

    def apply(self, line):
        event = json.loads(line)
        objects, data = self.objects[event["type"]], event["data"]
        if data is None:
            objects.pop(event["id"], None)
        else:
            for field in data.keys() & _REFERRED.keys():
                ids = [data[field]] if isinstance(data[field], str) else data[field] or []
                assert set(ids) <= self.objects[_REFERRED[field]].keys(), event
            objects[event["id"]] = data
        self.token = event["token"]
        return event

    def rest(self, site):
        found = {"contest": {None: self.get(site, "").json}}
        found["state"] = {None: self.get(site, "state").json}
        for kind in COLLECTIONS:
            response = self.get(site, kind)
            is_hidden = kind == "awards" and response.status_code == 403
            found[kind] = {} if is_hidden else {it["id"]: it for it in response.json}
        return found

    def check(self, site):
        events = self.read(site)
        for kind, objects in self.rest(site).items():
            assert self.objects[kind] == objects, (self.user, kind)
        return events


def summary(events, *kinds):
    """Each event of these kinds in a word: s1 for a submission, j1=AC for its judgement."""

    def word(event):
        data = event["data"]
        if data is None:
            return f"-{event['type']}"
        if event["type"] == "judgements":
            return f"j{data['submission_id']}={data['judgement_type_id']}"
        return f"s{data['id']}" if event["type"] == "submissions" else event["type"]

    return [word(it) for it in events if it["type"] in (kinds or ("submissions", "judgements"))]


def twin_of(site):
    """Another server of the same installation."""
    twin = copy.copy(site)
    twin.app = create_app(site.settings)
    twin.app.testing = True
    return twin

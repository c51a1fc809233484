"""The team's side of a `Site`: its JSON API, and judgings with details."""

from werkzeug.datastructures import Authorization

from judgehost.contract import messages
from judgehost.contract.verdicts import Verdict
from tests.packages import RIGHT_C, password_of

PAGE = "/contests/c/problems/a/"


def call(site, path, user="team1", **options):
    method = "POST" if "json" in options else "GET"
    auth = user and (user, password_of(user))
    return site.app.test_client().open(f"/api/{path}", method=method, auth=auth, **options)


def post(site, user="team1", **changes):
    body = {"contest_id": "c", "problem": "a", "language": "c", "code": RIGHT_C} | changes
    return call(site, "submissions", user, json=body)


def send(site, user="team1", **changes):
    response = post(site, user, **changes)
    assert response.status_code == 202, response.text
    return response.json["id"]


def status(site, sent_id, user="team1"):
    return call(site, f"submissions/{sent_id}", user).json


def passed(name, **details):
    figures = {"verdict": Verdict.AC, "cpu_s": 0.25, "wall_s": 0.5, "memory_kib": 1024}
    return messages.TestResult(name=name, **figures | details)


def failed(name, verdict="WA", **details):
    return passed(name, verdict=Verdict(verdict), **details)


def judging(*tests, compile_output=""):
    return messages.Judged(
        toolchain="gcc 1", compiled=bool(tests), compile_output=compile_output, tests=tests
    )


def listen(site, user="team1"):
    """As a script does."""
    site.call(site.hub.follow_log)
    server = site.app.extensions["socketio"]
    return server.test_client(site.app, headers=basic(user, password_of(user)))


def basic(username, password):
    pair = {"username": username, "password": password}
    return {"Authorization": Authorization("basic", pair).to_header()}


def heard(site, socket):
    site.call(site.hub.follow_log)
    site.call(site.hub.progress.tick)
    return [it["args"][0] for it in socket.get_received() if it["name"] == "status"]


def report_progress(site, task, tests_done):
    message = messages.Heartbeat(
        sandbox="test",
        slots=1,
        languages=site.host.languages,
        leases=(task.lease,),
        tests_done={task.lease: tests_done},
    )
    assert site.host.post("/heartbeat", message).status_code == 200

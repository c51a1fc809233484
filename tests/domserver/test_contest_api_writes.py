"""The Contest API's writes, and the requests that DOMjudge's scripts make."""

import base64
import io
import json

import pytest

from domserver.actions import contests
from domserver.formats.sources import zip_sources
from judgehost.contract.messages import SourceFile
from tests.domserver.site import instant
from tests.domserver.test_event_feed import act
from tests.packages import RIGHT_C, account, password_of, write_problem, zip_folder


def call(site, method, address, user="admin", **options):
    auth = user and (user, password_of(user))
    return site.app.test_client().open(address, method=method, auth=auth, **options)


def upload(site, address, field, name, content, **form):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    response = call(site, "POST", f"/api/v4/{address}", data={field: (file, name), **form})
    assert response.status_code in (200, 204), response.text
    return response.json if response.data else None


def test_the_start_can_be_moved_paused_and_forced(one_site):
    def patch(user="admin", **change):
        return one_site.api("", user, method="PATCH", json={"id": "c", **change})

    assert patch(start_time=instant(10)).status_code == 403
    one_site.go_to(-10)
    assert patch(start_time=instant(10)).json["start_time"] == instant(10)
    paused = patch(start_time=None, countdown_pause_time="0:03:38.749").json
    assert (paused["start_time"], paused["countdown_pause_time"]) == (None, "0:03:38.749")
    for status, refused in (
        (403, {"start_time": instant(-9.9)}),
        (403, {"start_time": instant(10), "user": "jury"}),
        (409, {"start_time": instant(10), "id": "d"}),
        (400, {"start_time": "tomorrow"}),
        (400, {"start_time": instant(10), "countdown_pause_time": "0:01:00"}),
        (400, {"start_time": instant(10), "name": "Other"}),
        (400, {}),
    ):
        assert patch(**refused).json["code"] == status, refused
    form = {"id": "c", "start_time": instant(-10), "force": "true"}
    assert "countdown_pause_time" not in one_site.api("", "admin", method="PATCH", data=form).json
    assert one_site.api("state").json["started"] == instant(-10)


def test_the_thaw_can_be_set(one_site):
    def thaw_at(minute):
        change = {"id": "c", "scoreboard_thaw_time": instant(minute)}
        return one_site.api("", "admin", method="PATCH", json=change)

    assert [thaw_at(minute).status_code for minute in (299, 400)] == [403, 204]
    one_site.go_to(350)
    assert thaw_at(310).json["scoreboard_thaw_time"] == instant(350)
    assert thaw_at(500).status_code == 403


def test_an_admin_puts_a_submission_with_its_own_id(site):
    data = base64.b64encode(zip_sources([SourceFile("a.c", RIGHT_C.encode())])).decode()

    def put(name, user="admin", **more):
        body = {"id": name, "problem_id": "a", "team_id": "2", "files": [{"data": data}]}
        address = f"/api/v4/contests/c/submissions/{name}"
        return call(site, "PUT", address, user, json=body | {"time": instant(1)} | more)

    site.go_to(5)
    made = put("north-1")
    assert made.location == "http://localhost/api/v4/contests/c/submissions/north-1"
    assert site.api("submissions/north-1", "admin").json == made.json
    assert (made.json["team_id"], made.json["time"]) == ("2", instant(1))
    assert put("3").status_code == 201
    assert site.submit("team1") == "4"
    refused = (put("3"), put("5", id="6"), put("5", "team2"), put("-5"), put("9", problem_id="z"))
    assert [it.status_code for it in refused] == [409, 409, 403, 400, 400]
    assert site.submit("team1") == "5"


def test_clarifications_are_asked_and_answered_in_both_versions(one_site):
    def post(user, root="/api", **message):
        return call(one_site, "POST", f"{root}/contests/c/clarifications", user, json=message)

    def texts(user):
        return [it["text"] for it in one_site.api("clarifications", user).json]

    asked = post("team1", text="Why?", problem_id="a")
    assert (asked.status_code, asked.json["from_team_id"]) == (201, "1")
    assert call(one_site, "GET", asked.location, "team1").json == asked.json
    reply = {"text": "Because.", "reply_to_id": asked.json["id"]}
    answered = post("jury", "/api/2026-01", to_team_ids=["1"], **reply).json
    assert (answered["to_team_ids"], "to_team_id" in answered) == (["1"], False)
    notice = {"id": "n1", "text": "Lunch", "time": instant(-5)}
    put = one_site.api("clarifications/n1", "admin", method="PUT", json=notice)
    assert put.json["contest_time"] == "-0:05:00.000"
    for status, user, refused in (
        (403, "team2", {"to_team_id": "1"}),
        (403, "team2", {"from_team_id": "1"}),
        (403, "team2", {"time": instant(0)}),
        (404, "team2", {"reply_to_id": asked.json["id"]}),
        (403, "jury", {"from_team_id": "1"}),
        (400, "jury", {"id": "mine"}),
        (400, "jury", {"to_team_ids": []}),
        (400, "jury", {"to_team_ids": ["1", "2"]}),
        (400, "jury", {"to_group_ids": ["north"]}),
        (401, None, {}),
    ):
        assert post(user, text="No", **refused).status_code == status, refused
    assert texts("team1") == texts("jury") == ["Why?", "Because.", "Lunch"]
    assert texts("team2") == texts(None) == ["Lunch"]


def test_awards_are_given_changed_and_withdrawn(site):
    def write(method, path, **award):
        return site.api(f"awards{path}", "admin", method=method, json=award)

    site.submit("team1", verdict="AC")
    name = write("POST", "", citation="Best costume", team_ids=["2"]).json["id"]
    assert write("PATCH", f"/{name}", team_ids=["3"]).json["citation"] == "Best costume"
    write("PUT", "/winner", id="winner", citation="Champion", team_ids=["2"])
    assert (site.awards()[name], site.awards()["winner"]) == (["3"], ["2"])
    for status, refused in (
        (400, write("POST", "", id="a", citation="A", team_ids=[])),
        (400, write("POST", "", citation="A")),
        (400, write("POST", "", citation="A\0", team_ids=[])),
        (400, write("POST", "", citation="A", team_ids=["9"])),
        (400, write("PATCH", f"/{name}", citation=None)),
        (409, write("PUT", "/a", id="b", citation="A", team_ids=[])),
        (404, write("PATCH", "/a", citation="A")),
    ):
        assert refused.status_code == status, refused.text
    site.go_to(250)
    assert (site.awards()["winner"], site.awards("jury")["winner"]) == (["1"], ["2"])
    assert [write("DELETE", "/winner").status_code for _ in range(2)] == [204, 404]
    assert site.awards("jury")["winner"] == ["1"]


def test_the_requests_of_import_contest(one_site, tmp_path):
    site = one_site
    user = call(site, "GET", "/api/v4/user").json
    assert user["username"] == "admin" and user["team"] and {"admin", "team"} <= {*user["roles"]}
    team = {"id": "7", "name": "Seven", "group_ids": ["3"], "organization_id": "kth"}
    for kind, field, content in (
        ("groups", "tsv", "groups\t1\n3\tStudents\n"),
        ("organizations", "json", json.dumps([{"id": "kth", "name": "KTH"}])),
        ("teams", "json", json.dumps([team])),
        ("accounts", "yaml", json.dumps([account("seven", "team", team_id="7")])),
    ):
        assert isinstance(upload(site, f"users/{kind}", field, f"{kind}.{field}", content), str)
    settings = f"id: d\nname: D\nstart_time: {instant(0)}\nduration: 5:00:00\n"
    assert upload(site, "contests", "yaml", "contest.yaml", settings) == "d"
    upload(site, "contests/d/problemset", "problemset", "contest.pdf", "%PDF-1.4")
    listed = "- {id: sum, label: S, rgb: '#00f'}"
    assert upload(site, "contests/d/problems/add-data", "data", "problems.yaml", listed) == ["sum"]
    package = zip_folder(write_problem(tmp_path / "p"), tmp_path / "p.zip").read_bytes()
    answer = upload(site, "contests/d/problems", "zip", "p.zip", package, problem="sum")
    assert (answer["problem_id"], list(answer["messages"])) == (
        "sum",
        ["info", "warning", "danger"],
    )

    assert site.api("teams/7", contest="d").json.items() >= team.items()
    assert site.api("problems/sum", contest="d").json["label"] == "S"
    [problemset] = site.api("", contest="d").json["problemset"]
    assert call(site, "GET", f"/api/{problemset['href']}", None).text == "%PDF-1.4"
    assert site.submit("seven", "sum", contest="d") == "1"


@pytest.mark.parametrize(
    ("address", "field", "cause"),
    [
        ("contests", "other", "in the field yaml or json"),
        ("contests", "yaml", "contest.yaml"),
        ("users/teams", "json", "teams.json"),
        ("contests/c/problems", "zip", "zip"),
    ],
)
def test_a_bad_upload_is_refused_with_the_cause(one_site, address, field, cause):
    data = {field: (io.BytesIO(b"[{"), "x.zip")}
    answer = call(one_site, "POST", f"/api/{address}", data=data).json
    assert answer["code"] == 400 and cause in answer["message"]


def test_the_requests_of_submit(one_site):
    site = one_site
    [contest] = call(site, "GET", "/api/contests", "team1").json
    assert contest["shortname"] == "c"
    language = site.api("languages/c", "team1").json
    assert (language["extensions"], language["entry_point_required"]) == (["c"], False)
    form = {"problem": "a", "language": "c", "code[]": (io.BytesIO(RIGHT_C.encode()), "a.c")}
    made = site.api("submissions", "team1", method="POST", data=form).json
    assert (made["id"], made["time"]) == ("1", instant(0))
    [source] = site.api("submissions/1/source-code", "jury").json
    assert (source["filename"], base64.b64decode(source["source"]).decode()) == ("a.c", RIGHT_C)
    assert site.api("submissions/1/source-code", "team2").status_code == 404
    assert site.browser("team1").get("/team/submission/1").location == "/contests/c/submissions/1"

    printout = {"original_name": "mine.c", "file_contents": source["source"]}
    assert call(site, "POST", "/api/printing/team", "team1", data=printout).status_code == 403
    act(site, contests.set_options, {"printing": True})
    assert call(site, "POST", "/api/printing/team", "team1", data=printout).json["success"]
    assert "mine.c" in site.browser("team1").get("/contests/c/print").text

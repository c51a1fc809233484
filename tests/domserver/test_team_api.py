import base64

from domserver.api.team import routes
from tests.domserver.site import START
from tests.domserver.workspaces import call, post, send, status


def test_a_script_reads_a_problem_submits_and_reads_the_result(site):
    assert call(site, "me").json["contests"] == [{"id": "c", "name": "Contest c", "running": True}]
    problem = call(site, "problems/A?contest_id=c").json
    assert (problem["slug"], problem["time_limit_s"]) == ("a", 1)
    assert problem["samples"] == [{"input": "1 2\n", "output": "3\n", "interaction": None}]
    assert "Print the sum" in problem["statement_html"]
    answer = post(site)
    assert (answer.status_code, answer.location) == (202, "/api/submissions/c:1")
    assert (answer.json["status"], answer.json["result"]) == ("queued", None)
    site.host.judge("TLE")
    done = status(site, "c:1")
    assert (done["status"], done["result"]["verdict"]) == ("done", "TLE")
    assert call(site, "submissions/c:1", "team2").status_code == 404
    assert call(site, "submissions/c:1", None).status_code == 401


def test_files_keep_their_bytes_and_tell_the_rest(one_site):
    source = b"\xef\xbb\xbf// caf\xe9\r\n"
    files = [{"name": "b.c", "content": base64.b64encode(source).decode()}]
    answer = post(one_site, problem=None, language=None, code=None, files=files).json
    assert (answer["problem"], answer["language"]) == ("b", "c")
    assert one_site.host.claim().solution.files[0].content == source


def test_a_bad_request_is_refused_with_the_cause(one_site):
    for change, code, cause in (
        ({"problem": "z"}, 404, "It has A, B"),
        ({"contest_id": None}, 404, "archive has no problem"),
        ({"code": None}, 400, "either `code` or `files`"),
        ({"code": " "}, 400, "empty"),
        ({"code": "\0"}, 400, "not a text file"),
        ({"mode": "test"}, 400, "$.mode"),
        ({"custom_input": "1"}, 400, "only for the mode"),
        ({"mode": "run", "custom_input": "1" * (2 << 20)}, 400, "larger than 1 MiB"),
        ({"contest": "c"}, 400, "unknown field `contest`"),
    ):
        answer = post(one_site, **change)
        assert (answer.status_code, cause in answer.json["message"]) == (code, True), answer.text
    assert one_site.host.claim() is None


def test_too_early_is_refused_and_too_late_is_said(one_site):
    one_site.now = START - 1
    for mode in ("submit", "run"):
        assert "has not started" in post(one_site, mode=mode).json["message"]
    assert call(one_site, "problems/a?contest_id=c").status_code == 403
    one_site.go_to(300)
    late = post(one_site).json
    one_site.host.judge("AC")
    assert status(one_site, late["id"]) == late
    assert (late["too_late"], late["status"], late["result"]) == (True, "done", None)


def test_the_ranking_comes_in_pages_and_keeps_the_freeze(one_site, monkeypatch):
    monkeypatch.setattr(routes, "PAGE_SIZE", 2)
    for team, minute in (("team3", 10), ("team2", 250)):
        one_site.go_to(minute)
        send(one_site, team)
        one_site.host.judge("AC")

    def ranked(page, user=None):
        found = call(one_site, f"contests/c/ranking?page={page}", user).json
        assert (found["pages"], found["teams"]) == (2, 3)
        return [(it["team_id"], it["solved"], it["penalty_s"]) for it in found["rows"]]

    assert [ranked(it) for it in (1, 2, 3)] == [[("3", 1, 600), ("1", 0, 0)], [("2", 0, 0)], []]
    assert ranked(1, "jury") == [("3", 1, 600), ("2", 1, 15000)]
    monkeypatch.setattr(routes, "NEIGHBOURS", 1)
    assert ranked("1&around=2") == [("1", 0, 0), ("2", 0, 0)]
    assert [it["rank"] for it in call(one_site, "contests/c/ranking").json["rows"]] == [1, 2]
    assert call(one_site, "contests/c/ranking?around=9").status_code == 404
    assert call(one_site, "contests/c/ranking?page=0").status_code == 400


def test_the_document_describes_every_route(one_site):
    described = call(one_site, "openapi.json", None).json["paths"]
    served = {
        rule.rule.removeprefix("/api").replace("<", "{").replace(">", "}")
        for rule in one_site.app.url_map.iter_rules()
        if rule.endpoint.startswith("team_api.")
    }
    assert served == {*described, "/openapi.json"}

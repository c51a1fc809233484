import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domserver.actions import sending, submitting
from domserver.actions.clarifications import Message
from domserver.actions.clarifications import send as clarify
from domserver.clock import MINUTE, SECOND
from domserver.formats.diffs import compare
from domserver.formats.guesses import guess_problem
from judgehost.contract.messages import Difference, Excerpt
from judgehost.contract.runs import OWN_INPUT
from tests.domserver.site import START
from tests.domserver.workspaces import (
    PAGE,
    basic,
    call,
    failed,
    heard,
    judging,
    listen,
    passed,
    post,
    send,
    status,
)
from tests.packages import RIGHT_C


def test_a_run_shows_its_output_and_never_counts(site):
    socket, browser = listen(site), site.browser("team1")
    shown = browser.post(PAGE, code=RIGHT_C, language="c", mode="run").location
    assert "Next in the queue" in browser.get(shown).text
    site.host.judge(judging(failed("sample/1", output="<b> 4\n", error_output="oops")))
    page = browser.get(shown).text
    assert "<del>&lt;b&gt;</del>" in page and "<ins>3</ins>" in page
    assert "oops" in page and "0.250 s · 1.0 MiB" in page
    [done] = heard(site, socket)
    assert done == status(site, done["id"]) and done["result"]["cases"][0]["expected"] == "3\n"
    assert call(site, f"submissions/{done['id']}", "team2").status_code == 404
    assert site.api("submissions", "jury").json == []
    assert site.rows("jury")["1"]["problems"][0]["num_judged"] == 0

    own = {"mode": "run", "own_input": "on", "custom_input": "5\r\n6"}
    shown = browser.post(PAGE, code=RIGHT_C, language="c", **own).location
    task = site.host.claim()
    assert task.own_input == b"5\n6\n"
    site.host.report(task, judging(passed(OWN_INPUT, output="11\n")))
    assert "Finished" in browser.get(shown).text


def test_a_long_output_is_shown_around_its_first_difference(one_site):
    sent_id = send(one_site, mode="run")
    difference = Difference(Excerpt(900, "8\n", "x\n"), Excerpt(900, "8\n", "9\n"))
    one_site.host.judge(judging(failed("sample/1", output="1\n[cut]", difference=difference)))
    [case] = status(one_site, sent_id)["result"]["cases"]
    assert (case["first_line"], case["output"], case["expected"]) == (899, "8\nx\n", "8\n9\n")


def test_only_a_few_runs_may_wait_even_when_sent_at_once(site):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: post(site, mode="run"), range(6)))
    assert sorted(it.status_code for it in answers) == [202] * 3 + [429] * 3
    assert all(it.headers["Retry-After"] for it in answers if it.status_code == 429)
    send(site, "team2", mode="run")
    site.host.judge(judging(passed("sample/1")))
    site.host.judge(judging(passed("sample/1")))
    send(site, mode="run")
    send(site)


def test_the_jury_turns_runs_off(one_site):
    one_site.adjust("options", test_runs="false")
    assert "turned test runs off" in post(one_site, mode="run").json["message"]
    assert 'id="run"' not in one_site.browser("team1").get(PAGE).text


def test_old_runs_are_forgotten(site, monkeypatch):
    monkeypatch.setattr(sending, "KEPT_RUNS", 1)
    sent = []
    for _ in range(3):
        sent.append(send(site, mode="run"))
        site.host.judge(judging(passed("sample/1")))
    assert [call(site, f"submissions/{it}").status_code for it in sent] == [404, 200, 200]


def test_a_burst_is_taken_and_a_flood_is_told_when_to_come_back(site, monkeypatch):
    assert submitting.RATES[MINUTE] >= 2 * 26
    monkeypatch.setitem(submitting.RATES, MINUTE, 5)
    first = send(site, client_token="first")
    site.now += 20 * SECOND
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: site.post_submission("team1"), range(6)))
    assert sorted(it.status_code for it in answers) == [201] * 4 + [429] * 2
    for refused in (post(site), site.browser("team1").upload("a.c", b"x")):
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "40")
        assert "5 submissions in 1 minute. Try again in 40 seconds." in refused.text
    assert send(site, client_token="first") == first
    assert send(site, "team2") == "c:6"
    site.now += 40 * SECOND
    assert send(site) == "c:7"


@pytest.mark.parametrize("mode", ["submit", "run"])
def test_repeats_at_once_make_one(site, mode):
    with ThreadPoolExecutor(4) as pool:
        sent = set(pool.map(lambda _: send(site, mode=mode, client_token="same"), range(4)))
    assert len(sent) == 1
    assert send(site) == ("c:2" if mode == "submit" else "c:1")


def test_the_place_in_the_queue_and_the_verdict_are_pushed_to_a_script(one_site):
    site = one_site
    socket, other = listen(site), listen(site, "team3")
    send(site, "team2")
    sent_id = send(site)
    assert heard(site, socket)[-1]["summary"] == "Number 2 in the queue"
    site.host.judge("WA")
    assert [it["place"] for it in heard(site, socket)] == [1]
    task = site.host.claim()
    assert [it["summary"] for it in heard(site, socket)] == ["Compiling"]
    site.host.report(task, "AC")
    [done] = heard(site, socket)
    assert done == status(site, sent_id) and done["result"]["solved"]
    assert heard(site, other) == []
    server = site.app.extensions["socketio"]
    assert not server.test_client(site.app, headers=basic("team1", "wrong")).is_connected()


def test_a_reply_is_pushed_to_its_team_alone_and_an_announcement_to_all(one_site):
    site, server = one_site, one_site.app.extensions["socketio"]
    site.call(site.hub.follow_log)
    sockets = [
        server.test_client(site.app, auth={"contest": "c"}, flask_test_client=browser.client)
        for browser in map(site.browser, ("team1", "team2"))
    ]
    site.call(clarify, 1, Message(text="Yes.", problem="a", to_team="1"))
    site.call(clarify, 1, Message(text="Lunch."))
    site.call(site.hub.follow_log)
    notices = [{it["args"][0]["text"] for it in socket.get_received()} for socket in sockets]
    assert notices == [{"Yes.", "Lunch."}, {"Lunch."}]


def test_files_find_their_problem_and_language_by_name(one_site):
    browser = one_site.browser("team1")

    def upload(name):
        return browser.post("/contests/c/problems", files=(io.BytesIO(b"x"), name))

    assert upload("B2.py").location == "/contests/c/problems/b/?shown=c:1"
    assert "Choose a problem" in upload("main.py").text
    guess = browser.get("/guess?contest=c&name=b.java&name=Main.java").json
    assert (guess["problem"], guess["language"], guess["entry_point"]) == ("b", "java", "Main")
    one_site.now = START - 1
    assert browser.get("/guess?contest=c&name=b.java").json["problem"] is None
    assert "has not started" in upload("b.py").text
    assert "has not started" in browser.upload("a.c", b"x").text


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((it, "sum") for it in ("a.c", "A_2.cpp", "a (1).py", "problemA.c", "Closing-Balance.c")),
        ("C:\\work\\b1.cpp", "easy"),
        *((it, None) for it in ("a_plus_b.c", "main.c", "b.c", ".c", "1.c")),
    ],
)
def test_a_problem_is_guessed_only_from_a_clear_name(name, meant):
    aliases = {"sum": ("A", "sum", "Closing Balance"), "easy": ("B1",), "hard": ("B2", "?")}
    assert guess_problem([name], aliases) == meant


def test_without_scripts_the_last_code_comes_back_and_a_file_can_replace_it(one_site):
    browser = one_site.browser("team1")
    page = browser.get(browser.post(PAGE, code="// mine\r\n", language="c").location).text
    assert "\n// mine\n</textarea>" in page
    form = {"code_checksum": re.search(r'name="code_checksum" value="(\d+)"', page)[1]}
    assert browser.upload("a.c", b"x", code="// mine\r\n", **form).status_code == 303
    assert "both files and code" in browser.upload("a.c", b"x", code="// new", **form).text


def test_samples_come_as_a_zip_and_commands_as_the_judge_runs_them(one_site):
    browser = one_site.browser("team1")
    archive = zipfile.ZipFile(io.BytesIO(browser.get("/contests/c/samples.zip").data))
    assert archive.namelist() == ["A/1.in", "A/1.ans", "B/1.in", "B/1.ans"]
    assert archive.read("A/1.ans") == b"3\n"
    assert len(zipfile.ZipFile(io.BytesIO(browser.get(f"{PAGE}samples.zip").data)).filelist) == 2
    one_site.host.languages = {"cpp": "g++ (Debian) 14.2.0"}
    one_site.host.heartbeat()
    for page in (browser.get(it).text for it in (PAGE, "/contests/c/help")):
        assert "g++ (Debian) 14.2.0" in page and "-std=gnu++23 -o .main" in page
        assert "javac" not in page


@given(*[st.text(" \n12", max_size=30)] * 2)
def test_a_diff_keeps_both_texts_and_marks_nothing_of_equal_ones(output, answer):
    sides = compare(output, answer)
    for text, lines in zip((output, answer), sides, strict=True):
        assert ["".join(piece for piece, _ in it.pieces) for it in lines] == text.splitlines()
    is_marked = any(differs for side in sides for line in side for _, differs in line.pieces)
    words = [[line.split() for line in it.rstrip().splitlines()] for it in (output, answer)]
    assert is_marked == (words[0] != words[1])


def test_the_workspace_offers_only_what_the_kind_of_problem_allows(new_site):
    site = new_site()
    kinds = {"a": "interactive", "b": "submit-answer"}
    files = {"problems/a/output_validator/judge.c": "int main(){return 42;}"}
    for name, kind in kinds.items():
        settings = (
            f"problem_format_version: 2025-09\nname: X\ntype: {kind}\nlimits: {{time_limit: 1}}"
        )
        files |= {
            f"problems/{name}/problem.yaml": settings,
            f"problems/{name}/problem_statement/problem.en.tex": None,
            f"problems/{name}/statement/problem.en.md": "Text.",
        }
    site.load(site.package(files=files))
    talks, outputs = (site.browser("team1").get(f"/contests/c/problems/{it}/").text for it in "ab")
    assert 'name="code"' in talks and "Own input" not in talks
    assert "Choose output files" in outputs
    assert 'name="code"' not in outputs and 'id="run"' not in outputs

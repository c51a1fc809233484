import msgspec
import pytest

from domserver.queries.feedback import own_compile_output
from judgehost.contract.messages import SourceFile
from judgehost.contract.problem import Blob, File, Included, Limits, Problem
from tests.domserver.site import passing
from tests.domserver.workspaces import (
    PAGE,
    failed,
    heard,
    judging,
    listen,
    passed,
    post,
    report_progress,
    send,
    status,
)
from tests.packages import scored_problem

DETAILS = {"output": "my 777", "error_output": "debug 20202", "message": "for the jury"}
MORE_TESTS = {"problems/a/data/secret/2.in": "5 6\n", "problems/a/data/secret/2.ans": "11\n"}


def all_that_the_team_sees(site, socket, sent_id):
    browser, number = site.browser("team1"), sent_id.partition(":")[2]
    pages = (PAGE, f"/contests/c/submissions/{number}", "/contests/c/submissions")
    answers = [browser.get(it).text.partition("<main")[2] for it in pages]
    answers += [site.api(it, "team1").text for it in ("judgements", "runs")]
    return f"{answers} {status(site, sent_id)} {heard(site, socket)}"


def test_each_level_tells_its_share_and_no_more(new_site):
    site = new_site()
    site.load(site.package(files=MORE_TESTS))
    secrets = ("2 of 3", "20202 30303", "50505", "777", "debug", "0.125", "for the jury", "secret/")
    for level, told in {
        "verdict": (),
        "subtasks": (),
        "test_number": secrets[:1],
        "failing_test": secrets[:6],
    }.items():
        site.adjust("options", feedback=level)
        socket, sent_id = listen(site), send(site)
        task = site.host.claim()
        report_progress(site, task, 1)
        [*_, progress] = heard(site, socket)
        assert progress["summary"] == ("Running: 1 of 3 tests" if told else "Running")
        assert (
            progress["tests_done"] == status(site, sent_id)["tests_done"] == ((told and 1) or None)
        )
        site.host.report(
            task, judging(passed("sample/1"), failed("secret/1", cpu_s=0.125, **DETAILS))
        )
        seen = all_that_the_team_sees(site, socket, sent_id)
        assert "Wrong Answer" in seen
        assert tuple(it for it in secrets if it in seen) == told, level


def test_with_the_verdict_alone_it_makes_no_difference_where_a_program_failed(one_site):
    results = []
    for tests in ([failed("sample/1")], [passed("sample/1"), failed("secret/1", **DETAILS)]):
        sent_id = send(one_site)
        one_site.host.judge(judging(*tests))
        results.append(status(one_site, sent_id) | {"id": None})
    assert results[0] == results[1]


def test_subtask_scores_are_the_default_in_ioi_and_can_be_withheld(new_site):
    site = new_site()
    site.load(site.package(files=scored_problem(), scoring="ioi"))
    sent_id = send(site)
    site.host.judge(passing("secret/small/1"))
    shown = status(site, sent_id)
    assert shown["summary"] == "Wrong Answer, 40 points"
    assert [(it["score"], it["maximum"]) for it in shown["result"]["subtasks"]] == [
        (0, 60),
        (40, 40),
    ]
    assert "40 of 40" in site.browser("team1").get(PAGE).text
    site.adjust("options", feedback="verdict")
    assert status(site, sent_id)["result"]["subtasks"] == []
    assert "40 of 40" not in site.browser("team1").get(PAGE).text


def test_a_held_verdict_is_not_given_away_by_progress(new_site):
    site = new_site()
    site.load(site.package(hold_verdicts=True, feedback="failing_test"))
    socket, sent_id = listen(site), send(site)
    [waiting] = heard(site, socket)
    task = site.host.claim()
    report_progress(site, task, 1)
    assert (heard(site, socket), status(site, sent_id)) == ([], waiting)
    site.host.report(task, "WA")
    assert (heard(site, socket), status(site, sent_id)) == ([], waiting)


def test_the_jurys_code_shows_in_no_run_and_no_failing_test(new_site):
    site = new_site()
    files = {"problems/a/include/c/grader.c": "int main(){/* the trick */}"}
    site.load(site.package(files=files, feedback="failing_test"))
    assert "only on the samples" in post(site, mode="run", custom_input="1").json["message"]
    printed = dict.fromkeys(("output", "error_output", "message"), "the trick")
    quoted = "./grader.c:1: warning: the trick\n./main.c:1: note: #pragma message: the trick"
    for mode in ("run", "submit"):
        sent_id = send(site, mode=mode)
        site.host.judge(judging(failed("sample/1", "RTE", **printed), compile_output=quoted))
        seen = f"{status(site, sent_id)}{site.browser('team1').get(f'{PAGE}?shown={sent_id}').text}"
        assert "Run-Time Error" in seen and "words are left out" in seen
        assert "the trick" not in seen


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("./a.c:2:5: error: expected ; before theirs\na.c:3: error: x", ["a.c:2: syntax error"]),
        ("a.c:3:1: error: 'their' undeclared; did you mean 'theirs'?", ["a.c:3: unknown name"]),
        ("a.c:1:9: note: '#pragma message: theirs'\na.c:2:1: error: theirs", ["a.c:2: error"]),
        ("a.c:1:1: warning: theirs", []),
        ("a.c:7468656:1: error: after #line", []),
        ("In file included from a.c:1:\ngrader.c:2: error: theirs\n  2 | theirs", []),
        (
            "grader.c:(.text+0x5): undefined reference to `theirs'",
            ["a function that is called is defined nowhere"],
        ),
    ],
)
def test_compiler_messages_beside_the_jurys_code(output, shown):
    grader = File("grader.c", Blob.of_bytes(b"theirs"))
    problem = Problem(name="", limits=Limits(1), tests=(), included=(Included("c", (grader,)),))
    files = [SourceFile("a.c", b"one\ntwo\nthree")]
    *lines, note = own_compile_output(output, problem, "c", files).splitlines()
    assert (lines, "left out" in note) == (shown, True)
    renamed = msgspec.structs.replace(problem.included[0], submission_stem="a")
    as_a = msgspec.structs.replace(problem, included=(renamed,))
    said = own_compile_output(output, as_a, "c", [SourceFile("b.cc", files[0].content)])
    assert said.replace("b.cc", "a.c").splitlines()[:-1] == shown
    given_out = msgspec.structs.replace(problem, attachments=(grader,))
    assert own_compile_output(output, given_out, "c", files) == output

import hashlib
import io
import re
import zipfile

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domserver.edits import Edits
from domserver.edits.tests import TestFiles as Files
from judgehost.contract.checks import Checks
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.packages import load_problem
from judgehost.contract.problem import Blob
from tests.domserver.setting_up import audited, content, file, model, problem_zip, send
from tests.packages import PROBLEM, RIGHT_C, scored_problem, write_contest

PREPARE = "/contests/c/jury/prepare"
A = f"{PREPARE}/problems/a"
WITH_CHECKS = {
    "submissions/accepted/right.c": RIGHT_C,
    "input_validators/check.py": "exit(42)\n",
}


def listed(site, *keys):
    return [tuple(it.get(key) for key in keys) for it in site.api("problems", "jury").json]


def answers(site):
    return {test.name: content(site, test.answer) for test in model(site).tests}


def test_several_zips_are_taken_together_or_not_at_all(site):
    admin = site.browser("admin")
    broken = problem_zip("z.zip", {"data/secret/1.ans": None})
    zips = [problem_zip("Two Words.zip"), broken, file("notes.zip", "text")]
    page = send(admin, f"{PREPARE}/upload", packages=zips)
    assert "z.zip/data/secret/1.in: has no .ans" in page
    assert "notes.zip: cannot be unpacked" in page
    assert len(listed(site)) == 2

    zips = [problem_zip("b.zip", {".timelimit": "3"}), problem_zip("Two Words.zip")]
    assert "Added Two-Words. Replaced b." in send(admin, f"{PREPARE}/upload", packages=zips)
    assert listed(site, "id", "label", "time_limit")[1:] == [("b", "B", 3), ("Two-Words", "C", 1)]
    send(admin, f"{PREPARE}/problems/b/package", package=problem_zip("x.zip", {".timelimit": None}))
    assert listed(site, "time_limit")[1] == (3,)
    site.submit("team1", "Two-Words", "AC")
    assert "Void it instead" in send(admin, f"{PREPARE}/problems/Two-Words/remove", 409)
    send(admin, f"{PREPARE}/problems/b/remove")
    assert listed(site, "id") == [("a",), ("Two-Words",)]


def test_labels_can_be_swapped_and_problems_moved(one_site):
    admin = one_site.browser("admin")
    shown = dict(re.findall(r'name="(\w+_of_\w)" value="(.*?)"', admin.get(PREPARE).text))
    page = send(admin, f"{PREPARE}/arrange", 400, **shown | {"label_of_a": "B"})
    assert "Two problems would have the label B" in page
    changes = {"label_of_a": "B", "label_of_b": "A", "position_of_b": "1", "color_of_a": "red"}
    send(admin, f"{PREPARE}/arrange", **shown | changes)
    assert listed(one_site, "id", "label", "color", "rgb") == [
        ("b", "A", None, None),
        ("a", "B", "red", "#f00"),
    ]


def test_the_jury_fixes_a_test_during_the_contest_and_is_led_to_the_rejudge(site):
    site.submit("team1", verdict="WA")
    jury = site.browser("jury")
    assert "Rejudge problem" not in send(
        jury, f"{A}/statement", language="en", statement=file("a.md", "Add.")
    )
    shown = jury.get(f"{A}/test?test=secret/1").text
    assert ">\n50505\n</textarea>" in shown
    form = dict(re.findall(r'name="(\w+_was)" value="(.*?)"', shown))
    form |= {"test": "secret/1", "in_text": "20202 30303\r\n", "ans_text": "1\r\n2"}
    page = send(jury, f"{A}/test", **form)
    assert "1 verdict was given on other tests" in page
    assert 'href="/contests/c/jury/rejudge?problem=a' in page.replace("rejudgings", "rejudge")
    assert answers(site)["secret/1"] == "1\n2\n"
    assert jury.get(f"{A}/test?test=secret/1&download=in").text == "20202 30303\n"
    assert audited(site)[-1] == "Replaced the test secret/1 of problem a"
    assert site.verdicts() == {"1": "WA"}
    site.rejudge("AC", problem="a")
    assert "Rejudge problem" not in jury.get(f"{A}/files").text
    send(jury, f"{A}/test/restore", test="secret/1")
    assert answers(site)["secret/1"] == "50505\n"


def test_a_changed_test_is_validated_and_verified_again(new_site):
    site = new_site()
    site.load(site.package(files={f"problems/a/{name}": it for name, it in WITH_CHECKS.items()}))
    first = site.host.claim()
    jury = site.browser("jury")
    new = {"in": file("x.in", "5 5\r\n"), "ans_text": "10"}
    assert "Windows line ends" in send(jury, f"{A}/test", new="", test="0", **new)
    task = site.host.claim()
    assert task.problem != first.problem
    checks = msgspec.json.decode(content(site, task.checks), type=Checks)
    assert {it.name: content(site, it.input) for it in checks.inputs}["secret/0"] == "5 5\r\n"
    assert list(answers(site)) == ["sample/1", "secret/0", "secret/1"]
    assert site.load(site.folder / "c").changes == 0


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"test": "secret/1"}, "has a test secret/1 already"),
        ({"test": "../x"}, "is not a test"),
        ({"test": "secret/nowhere/1"}, "has no group secret/nowhere"),
        ({"test": "2", "ans_text": ""}, "an input and an answer"),
    ],
)
def test_a_bad_new_test_changes_nothing(one_site, form, cause):
    before = model(one_site)
    fields = {"new": "", "in_text": "1 1", "ans_text": "2"} | form
    assert cause in send(one_site.browser("jury"), f"{A}/test", **fields)
    assert model(one_site) == before


def test_a_new_package_wins_only_where_it_has_changed_itself(one_site):
    admin = one_site.browser("admin")
    for test in ("sample/1", "secret/1"):
        send(admin, f"{A}/test", test=test, ans=file("x", "fixed\n"))
    send(admin, f"{A}/statement", language="en", statement=file("new.md", "A *better* text."))
    assert "<em>better</em>" in one_site.browser("team1").get("/contests/c/problems/a/").text
    upload = problem_zip("a.zip", {"data/secret/1.ans": "theirs\n"})
    sent = upload[0].getvalue()
    notes = send(admin, f"{A}/package", package=upload)
    assert "sample/1 was replaced on this server, and stays so" in notes
    assert "secret/1 was replaced on this server, and is now as the new package has it" in notes
    assert answers(one_site) == {"sample/1": "fixed\n", "secret/1": "theirs\n"}
    assert [it.format for it in model(one_site).statements] == ["md"]
    assert admin.post(f"{A}/download").data == sent


def test_a_problem_that_came_as_a_folder_is_downloaded_as_it_came(one_site):
    jury = one_site.browser("jury")
    send(jury, f"{A}/test/remove", test="secret/1")
    assert "only test" in send(jury, f"{A}/test/remove", 400, test="sample/1")
    task = jury.post(f"{A}/download").location.partition("?")[0]
    with zipfile.ZipFile(io.BytesIO(jury.get(f"{task}/download").data)) as packed:
        assert {name: packed.read(name).decode() for name in packed.namelist()} == PROBLEM


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    files = scored_problem() | {f"problems/a/{name}": it for name, it in WITH_CHECKS.items()}
    return load_problem(write_contest(tmp_path_factory.mktemp("c"), files) / "problems/a")


_NAMES = [f"{group}/{n}" for group in ("sample", "secret/large", "secret/small") for n in "012"]
_BLOBS = st.sampled_from([Blob(hashlib.sha256(it).hexdigest(), 1) for it in (b"a", b"b")])


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(_NAMES), st.none() | st.builds(Files, _BLOBS, _BLOBS))))
def test_any_edits_leave_tests_groups_and_checks_in_step(scored, changes):
    edits = Edits()
    expected = {it.name: Files(it.input, it.answer) for it in scored.problem.tests}
    for name, files in changes:
        tried = edits.with_test(scored.problem, name, files)
        try:
            problem, checks = tried.applied_to(scored.problem, scored.checks)
        except ValueError:
            assert files is None or name.startswith("sample")
            continue
        edits, expected = tried, {it: v for it, v in (expected | {name: files}).items() if v}
        assert [(it.name, (it.input, it.answer)) for it in problem.tests] == sorted(
            expected.items()
        )
        assert sorted(problem.scoring.root.test_names()) == sorted(expected)
        assert {it.name: it.input for it in checks.inputs} == {
            k: v.input for k, v in expected.items()
        }
        assert subtask_maxima(problem) == subtask_maxima(scored.problem)
        assert edits.carried_to(scored.problem)[0] == edits

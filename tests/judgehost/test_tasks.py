"""The scopes of a task, in the real sandbox."""

import os
import threading

import msgspec
import pytest
from msgspec.structs import replace

from judgehost.contract import problem as model
from judgehost.contract.messages import MAX_RUN_OUTPUT_BYTES, Failed, Scope, Screened, Task
from judgehost.contract.runs import NotRunnableError, plan_run
from judgehost.tasks import Tasks
from tests.judgehost.problems import blob, download, in_c, problem, script, solution

pytestmark = pytest.mark.parametrize("sandbox_name", ["auto"], indirect=True)

ADDS = in_c('scanf("%d%d", &a, &b); printf("%d\\n", a + b); fputs("thinking", stderr);')
SAYS_3 = in_c('puts("3");')
ABSENT = model.Blob.of_bytes(b"the server never sends this")


def with_samples(secret=ABSENT, **changes):
    tests = (
        model.TestCase("sample/1", blob(b"2 2\n"), blob(b"4\n")),
        model.TestCase("sample/2", blob(b"1 2\n"), blob(b"3\n")),
        model.TestCase("secret/1", secret, secret),
    )
    return replace(problem(), tests=tests, **changes)


def work(judge, scope, submitted, against, own_input=None):
    described = blob(msgspec.json.encode(against))
    task = Task(
        lease="a",
        title="a",
        problem=described,
        solution=submitted,
        scope=scope,
        own_input=own_input,
    )
    return Tasks(judge).work_on(task, download, threading.Event())


def test_a_run_takes_every_sample_and_no_secret_and_keeps_the_streams(judge):
    tests = work(judge, Scope.TEST_RUN, ADDS, with_samples()).tests
    assert [(it.verdict, it.output, it.error_output) for it in tests] == [
        ("AC", "4\n", "thinking"),
        ("AC", "3\n", "thinking"),
    ]
    wrong, right = work(judge, Scope.TEST_RUN, SAYS_3, with_samples()).tests
    assert (wrong.verdict, wrong.difference.answer.after, right.verdict) == ("WA", "4\n", "AC")


def test_own_input_meets_no_validator_and_its_output_is_bounded(judge):
    never_built = with_samples(validators=(model.Program("v", (model.File("v.c", ABSENT),), "c"),))
    (test,) = work(judge, Scope.TEST_RUN, ADDS, never_built, b"40 2").tests
    assert (test.verdict, test.output) == ("AC", "42\n")
    floods = in_c("for (a = 0; a < 500000; a++) putchar('x');")
    (test,) = work(judge, Scope.TEST_RUN, floods, never_built, b"").tests
    assert test.output == "x" * MAX_RUN_OUTPUT_BYTES + "\n[cut]"


def test_a_sample_that_stands_in_for_a_secret_one_is_run_as_shown(judge):
    shown = model.Sample(name="sample/1", input=blob(b"5 5\n"), output=blob(b"10\n"))
    (test,) = work(judge, Scope.TEST_RUN, ADDS, with_samples(samples=(shown,))).tests
    assert test.output == "10\n"


def test_a_validators_words_stay_with_the_jury(judge):
    checked = with_samples(validators=(script(b"echo hint > $3/judgemessage.txt; exit 43"),))
    test = work(judge, Scope.TEST_RUN, SAYS_3, checked).tests[0]
    assert (test.message, test.difference.output.after) == ("hint\n", "3\n")
    shown = plan_run(checked, "c").for_team(test)
    assert (shown.verdict, shown.message, shown.difference, shown.output) == ("WA", "", None, "3\n")


def test_a_program_that_prints_the_jurys_code_gets_only_a_verdict(judge):
    header = model.File("secret.h", blob(b"// swordfish\n"))
    joined = with_samples(included=(model.Included("c", (header,)),))
    spy = in_c('system("cat /box/secret.h; cat /box/secret.h >&2"); return 77;')
    test = work(judge, Scope.TEST_RUN, spy, joined).tests[0]
    assert "swordfish" in test.output
    assert msgspec.to_builtins(plan_run(joined, "c").for_team(test)) == {
        "name": "sample/1", "verdict": "RTE", "cpu_s": 0, "wall_s": 0, "memory_kib": 0,
    }  # fmt: skip
    assert isinstance(work(judge, Scope.TEST_RUN, spy, joined, b""), Failed)
    assert not plan_run(replace(joined, attachments=(header,)), "c", b"").is_sealed


def test_what_cannot_be_run_says_why(sandbox_name):
    talks = with_samples(interactor=script(b"exit 42"))
    for against, own_input, reason in (
        (talks, b"1", "interactive"),
        (talks, None, "no sample"),
        (with_samples(output_only=True), None, "output files"),
    ):
        with pytest.raises(NotRunnableError, match=reason):
            plan_run(against, "c", own_input)
    shown = (model.Sample(name="sample/2", interaction=blob(b"<1\n")),)
    plan = plan_run(replace(talks, samples=shown), "c")
    assert ([it.name for it in plan.problem.tests], plan.is_sealed) == (["sample/2"], True)


def test_a_screening_reports_only_what_the_samples_decide(judge):
    assert work(judge, Scope.SCREENING, ADDS, with_samples()) == Screened()
    assert [it.verdict for it in work(judge, Scope.SCREENING, SAYS_3, with_samples()).tests] == [
        "WA"
    ]
    assert not work(judge, Scope.SCREENING, solution("c", {"a.c": b"?"}), with_samples()).compiled


def test_completing_runs_the_tests_after_a_failure(judge):
    tests = work(judge, Scope.ALL, SAYS_3, with_samples(blob(b"3\n"))).tests
    assert [(it.verdict, it.output) for it in tests] == [("WA", "3\n"), ("AC", ""), ("AC", "")]


@pytest.mark.parametrize("is_silent", [False, True], ids=["during its use", "by a failing disk"])
def test_a_damaged_test_never_rejects_a_submission(judge, monkeypatch, is_silent):
    against = problem(((b"300 33\n", b"333\n"),))
    path = judge.blobs.path(against.tests[0].input, download)
    before = path.stat()

    def damage(_):
        monkeypatch.undo()
        path.chmod(0o644)
        path.write_bytes(b"900 33\n")
        if is_silent:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    monkeypatch.setattr("judgehost.tasktypes.batch.load_into_memory", damage)
    assert [it.verdict for it in work(judge, Scope.NEEDED, ADDS, against).tests] == ["AC"]

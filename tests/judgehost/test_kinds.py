"""The kinds of problem in which the submission runs alone."""

import copy
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from judgehost.contract.grading import grade
from judgehost.contract.problem import File, Group, Included, LanguageLimits, Scoring
from judgehost.slots import Slots
from tests.judgehost.problems import SUM_C, blob, in_c, judged, problem, script, solution

ONE = problem([(b"1 2\n", b"3\n")])
READ = 'fscanf(fopen("in.txt", "r"), "%d%d", &a, &b);'
WRITE = 'fprintf(fopen("out.txt", "w"), "%d", a + b);'


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (READ + WRITE + 'puts("noise"); return getchar() != EOF;', "AC"),
        (READ + 'printf("%d", a + b);', "WA"),
        (READ + WRITE + "abort();", "RTE"),
        (READ + WRITE + 'rename("out.txt", "x"); symlink("x", "out.txt");', "WA"),
        ('system("mkfifo out.txt");', "WA"),
        ('FILE *f = fopen("out.txt", "w"); for (;;) fputs("33333333", f);', "OLE"),
        (READ + WRITE + 'system("for f in x y; do head -c 600000 /dev/zero > $f; done");', "OLE"),
    ],
)
def test_named_files(judge, body, verdict):
    against = replace(ONE, input_file="in.txt", output_file="out.txt")
    assert judged(judge, in_c(body), against)[0] == verdict


def test_an_empty_answer_still_needs_its_file(judge):
    against = replace(problem([(b"", b"")]), output_file="out.txt")
    verdicts = [judged(judge, in_c(it), against)[0] for it in ("", 'fopen("out.txt", "w");')]
    assert verdicts == ["WA", "AC"]


def test_a_box_holds_this_tests_input_and_no_answer(judge):
    tests = [(b"first\n", b"first\n\n"), (b"second\n", b"second\n\n")]
    against = replace(problem(tests), input_file="in.txt")
    assert judged(judge, in_c('system("cat /data/[!p]*");'), against)[0] == "AC"


def test_a_tests_arguments_and_files_reach_only_its_own_run(judge):
    first, second = problem([(b"", b"x 1 given"), (b"", b"0 own")]).tests
    files = File("d/data", blob(b"")), File("lib.py", blob(b"word = 'given'"))
    against = replace(ONE, tests=(replace(first, args=("x",), files=files), second))
    main = b"import lib, os, sys\nprint(*sys.argv[1:], int(os.path.exists('d/data')), lib.word)"
    submitted = solution("python3", {"main.py": main, "lib.py": b"word = 'own'"})
    assert judged(judge, submitted, against)[0] == "AC"


def test_a_tests_files_can_be_changed_only_with_file_writing(judge):
    against = replace(ONE, tests=(replace(ONE.tests[0], files=(File("f", blob(b"")),)),))
    edits = in_c('if (fopen("f", "a")) puts("3");')
    assert judged(judge, edits, against)[0] == "WA"
    assert judged(judge, edits, replace(against, allow_file_writing=True))[0] == "AC"


GRADER_JAVA = b"""public class grader {
    public static void main(String[] args) { System.out.println(sum.add(1, 2)); }
}"""
SUM_JAVA = b"""public class sum {
    static int add(int a, int b) { return a + b; }
    public static void main(String[] args) {}
}"""


@pytest.mark.parametrize(
    ("language", "main", "grader", "own"),
    [
        (
            "c",
            "grader.c",
            b'#include <stdio.h>\nint f();int main(){printf("%d",f());}',
            b"int f(){return 3;}",
        ),
        ("java", "grader.java", GRADER_JAVA, SUM_JAVA),
        ("python3", "grader.py", b"import sum\nprint(sum.f())", b"def f(): return 3"),
    ],
)
def test_a_grader_starts_the_program(judge, language, main, grader, own):
    included = Included(language, (File(main, blob(grader)),), main, "sum")
    submitted = solution(language, {main.replace("grader", "mine"): own})
    assert judged(judge, submitted, replace(ONE, included=(included,)))[0] == "AC"


def test_included_files_replace_the_teams_and_may_be_data(judge):
    files = File("main.py", blob(b"print(open('n').read())")), File("n", blob(b"3"))
    against = replace(ONE, included=(Included("default", files),))
    submitted = solution("python3", {"main.py": b"print(4)", "b.py": b"print(5)"}, "b.py")
    assert judged(judge, submitted, against)[0] == "AC"


def test_a_language_that_is_not_allowed_gets_no_verdict(judge):
    assert (
        "does not allow c" in judged(judge, in_c(""), replace(ONE, languages=("java",)))[1].reason
    )


def test_a_language_has_its_own_limits(judge):
    tight = replace(ONE, language_limits=(LanguageLimits(language="c", time_s=0.05),))
    slow = in_c('while (clock() < CLOCKS_PER_SEC / 10); puts("3");')
    assert [judged(judge, slow, it)[0] for it in (ONE, tight)] == ["AC", "TLE"]


def test_comparisons(judge):
    spaced = in_c('puts(" 3");')
    verdicts = [
        judged(judge, spaced, replace(ONE, comparison=it))[0] for it in ("exact", "white-diff")
    ]
    assert verdicts == ["WA", "AC"]


def test_output_only(judge):
    tests = problem([(b"", b"1"), (b"", b"2"), (b"", b"")]).tests
    named = tuple(replace(test, output_name=f"{n}.out") for n, test in enumerate(tests))
    against = replace(ONE, tests=named, output_only=True, lazy=False)
    _, report = judged(
        judge, solution("output", {"0.out": b"1", "1.out": b"1", "../x": b""}), against
    )
    assert (report.toolchain, [it.verdict for it in report.tests]) == ("1", ["AC", "WA", "WA"])
    assert judged(judge, solution("c", {"a.c": SUM_C}), against)[0] == "JE"


# The second pass gets the first one's output twice, and the note must still be there.
TWO_PASSES = b"""read said
[ -e $3nextpass.in ] && exit 1
if [ -e $3d/note ]; then [ "$said $(cat $1)" = "6 3 3" ] && exit 42; exit 43; fi
mkdir $3d; echo > $3d/note; echo $said $said > $3nextpass.in; exit 42"""
ADDS_WITHOUT_MEMORY = 'if (!access("x", 0)) return 1; fopen("x", "w"); scanf("%d%d", &a, &b);'


@pytest.mark.parametrize(
    ("validator", "prints", "verdict"),
    [
        (TWO_PASSES, "a + b", "AC"),
        (TWO_PASSES, "3", "WA"),
        (TWO_PASSES, "a == 3 ? abort(), 0 : 3", "RTE"),
        (b"echo 1 1 > $3nextpass.in; exit 42", "3", "JE"),
        (b"echo 1 1 > $3nextpass.in; exit 43", "3", "JE"),
    ],
)
def test_passes(judge, validator, prints, verdict):
    against = replace(ONE, validators=(script(validator),), max_passes=2)
    submitted = in_c(ADDS_WITHOUT_MEMORY + f'printf("%d\\n", ({prints}));')
    assert judged(judge, submitted, against)[0] == verdict


def test_the_time_limit_applies_to_each_pass(judge):
    validator = script(b"[ $(cat $1) -lt 4 ] && echo $(($(cat $1) + 1)) > $3nextpass.in; exit 42")
    against = replace(problem([(b"1", b"")], (validator,), time_s=0.5), max_passes=4)
    assert judged(judge, in_c("while (clock() < CLOCKS_PER_SEC * 0.15);"), against)[0] == "AC"


class EagerSlots(Slots):
    def borrow(self, idle_s=0, awaited=False):
        return super().borrow(0, awaited)


@settings(max_examples=8, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from("aaabwr"), min_size=1, max_size=3), min_size=1, max_size=3),
    st.sampled_from([None, "sum", "min"]),
)
def test_lazy_full_and_parallel_judging_agree(judge, groups, aggregation):
    """Each test's input says whether to answer well, wrongly or by crashing."""
    obeys = in_c("a = getchar(); puts(a == 'w' ? \"no\" : \"yes\"); return a == 'r';")
    against = problem([(it.encode(), b"yes") for group in groups for it in group])
    names = iter(test.name for test in against.tests)
    members = tuple(
        Group(
            name=f"g{n}",
            members=tuple(next(names) for _ in it),
            aggregation=aggregation or "sum",
            max_score=Decimal(30),
        )
        for n, it in enumerate(groups)
    )
    root = Group(name="", members=members, accepts="always")
    against = replace(against, scoring=aggregation and Scoring(root=root))
    alone, parallel = copy.copy(judge), copy.copy(judge)
    alone.slots, parallel.slots = Slots(judge.slots.cores[:1]), EagerSlots(judge.slots.cores)
    lazy, spread = (judged(it, obeys, against)[1] for it in (alone, parallel))
    full = judged(parallel, obeys, replace(against, lazy=False))[1]
    assert grade(against, lazy) == grade(against, spread) == grade(against, full)
    assert [(it.name, it.verdict) for it in lazy.tests] == [
        (it.name, it.verdict) for it in spread.tests
    ]
    assert len(full.tests) == len(against.tests)


def test_an_included_library_does_not_start_the_program(judge):
    against = replace(ONE, included=(Included("python3", (File("lib.py", blob(b"")),)),))
    assert judged(judge, solution("python3", {"a.py": b"print(3)"}), against)[0] == "AC"

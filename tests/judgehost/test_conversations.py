"""Interactive problems and CMS's communication tasks."""

import pytest
from msgspec.structs import replace

from judgehost.contract.problem import Limits, Manager
from judgehost.sandbox.capture import Captured
from judgehost.sandbox.interface import Outcome
from judgehost.tasktypes.conversation import with_patience
from judgehost.tasktypes.interface import Played
from judgehost.timing import Clock
from tests.judgehost.problems import in_c, judged, problem, script

ASKS = b'cat $1; read said; [ "$said" = "$(cat $2)" ] && exit 42; exit 43'
READ = 'scanf("%d%d", &a, &b);'
RIGHT = READ + 'printf("%d\\n", a + b); fflush(stdout);'
WRONG = READ + 'puts("0"); fflush(stdout);'
UNTIL_EOF = "while (getchar() != EOF);"


def interactive(text, convention="icpc", count=1, **limits):
    tests = [(b"%d 2\n" % number, b"%d\n" % (number + 2)) for number in range(count)]
    return replace(problem(tests, **limits), interactor=script(text, convention), lazy=False)


@pytest.mark.parametrize("count", [5, pytest.param(100, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (RIGHT, "AC"),
        (WRONG + UNTIL_EOF + "abort();", "WA"),
        (WRONG + UNTIL_EOF + "for (;;);", "WA"),
        (RIGHT + UNTIL_EOF + 'for (a = 0; a < 400000; a++) puts("more");', "AC"),
        (RIGHT + UNTIL_EOF + "return 1;", "RTE"),
        ("return 1;", "RTE"),
        ("", "WA"),
    ],
)
def test_verdicts_hold_on_every_repeat(judge, body, verdict, count):
    _, report = judged(judge, in_c(body), interactive(ASKS, count=count))
    assert [test.verdict for test in report.tests] == [verdict] * count


@pytest.mark.parametrize(
    ("interactor", "body", "verdict"),
    [
        (b"read said; exit 3", "return 1;", "JE"),
        (b"exit 0", UNTIL_EOF, "JE"),
        (b"kill -SEGV $$", UNTIL_EOF, "JE"),
        (b"cat; head -c 3000000 /dev/zero || exit 1; exit 42", "", "AC"),
        (ASKS, 'for (;;) fputs("noise noise noise", stderr);', "OLE"),
    ],
)
def test_whose_fault_it_is(judge, interactor, body, verdict):
    assert judged(judge, in_c(body), interactive(interactor))[0] == verdict


@pytest.mark.parametrize(
    ("interactor", "body"),
    [
        (ASKS, READ + 'printf("%d\\n", a + b);' + UNTIL_EOF),
        (b"exit 42", "for (;;);"),
        (b"while read said; do sleep 600; done", 'for (;;) puts("query query query query");'),
    ],
    ids=["no flush", "spins after it is accepted", "floods a slow interactor"],
)
def test_both_sides_stop_at_the_limit(judge, monkeypatch, interactor, body):
    monkeypatch.setattr("judgehost.timing.MAX_RUNS", 1)
    assert judged(judge, in_c(body), interactive(interactor, time_s=0.1))[0] == "TLE"


@pytest.mark.parametrize(
    ("computes_s", "waits", "finishes"),
    [(0.5, [0], False), (10, [0, 16], True), (1000, [0, 16, 60], False)],
)
def test_the_interactors_computing_is_not_the_teams_time(computes_s, waits, finishes):
    """The interactor that computes only briefly then waits for ever."""
    clock, granted = Clock(Limits(time_s=1)), []

    def converse(waiting_s):
        granted.append(waiting_s)
        wall_s = clock.wall_limit_s + waiting_s
        outcome = Outcome(0, 0, wall_s, 0, False, not 1 < computes_s < wall_s)
        return Played(Captured(outcome, False), None, peer_cpu_s=min(computes_s, wall_s))

    outcome = with_patience(clock, converse).captured.outcome
    assert (granted, not outcome.out_of_wall_time) == (waits, finishes)


def test_passes_may_be_interactive(judge):
    asks_again = b"cat $1; read said; [ $said = 2 ] && echo 5 5 > $3nextpass.in && exit 42\n"
    against = replace(interactive(asks_again + b"[ $said = 10 ] && exit 42; exit 43"), max_passes=2)
    stubborn = 'puts("2");'
    assert [judged(judge, in_c(it), against)[0] for it in (RIGHT, stubborn)] == ["AC", "JE"]


def test_the_checker_reads_what_a_testlib_interactor_wrote(judge):
    against = interactive(b"cat $1; read said || exit 2; echo $said > $2", "testlib")
    against = replace(against, validators=(script(b"cmp -s $2 $3", "testlib"),))
    assert [judged(judge, in_c(it), against)[0] for it in (RIGHT, WRONG, "")] == ["AC", "WA", "WA"]


# Each copy adds its number to what it is told, and its answer goes on to the next.
RELAYS = b"""read value rest; grep -q 0 input.txt || exit 1
while [ $1 ]; do
    exec 3> $2 4< $1; echo $value >&3; read value <&4; shift 2
done
[ "$value" = 21 ] && echo 1.0 || echo 0.0"""
ADDS = 'if (scanf("%d", &a) == 1) printf("%d\\n", a + 10 + atoi(argv[argc - 1]));'
OPENS = 'freopen(argv[1], "r", stdin); freopen(argv[2], "w", stdout);'


@pytest.mark.parametrize(
    ("fifo_arguments", "body", "verdict"),
    [
        (True, 'if (fopen("/data/new", "w") || !unlink(argv[1])) return 1;' + OPENS + ADDS, "AC"),
        (False, ADDS, "AC"),
        (True, "", "WA"),
        (True, "abort();", "RTE"),
    ],
)
def test_a_manager_talks_to_several_copies(judge, fifo_arguments, body, verdict):
    manager = Manager(program=script(RELAYS, "cms"), processes=2, fifo_arguments=fifo_arguments)
    against = replace(problem([(b"0\n", b"")]), manager=manager)
    assert judged(judge, in_c(body), against)[0] == verdict


def test_the_copies_share_the_time_limit_and_a_broken_manager_is_ours(judge):
    def verdict(text, body):
        manager = Manager(program=script(text, "cms"), processes=3)
        return judged(
            judge, in_c(body), replace(problem([(b"", b"")], time_s=0.2), manager=manager)
        )[0]

    assert verdict(b"echo 1", "while (clock() < CLOCKS_PER_SEC / 10);") == "TLE"
    assert verdict(b"exit 1", OPENS + "abort();") == "JE"

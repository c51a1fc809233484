import time
from decimal import Decimal
from itertools import count, islice

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from judgehost.contract import problem as model
from judgehost.contract.grading import Plan, ScoreError, grade, max_score
from judgehost.contract.messages import GroupResult
from judgehost.contract.ordering import small_tests_first
from judgehost.contract.problem import Blob, Group, Limits, Problem, Scoring
from judgehost.contract.verdicts import Verdict
from tests.contract.samples import report, result

seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def problem_of(inputs, root=None, **scoring):
    blobs = {name: Blob.of_bytes(text.encode()) for name, text in inputs.items()}
    tests = tuple(model.TestCase(name, blob, blob) for name, blob in blobs.items())
    return Problem(
        name="", limits=Limits(1), tests=tests, scoring=root and Scoring(root=root, **scoring)
    )


def distinct(names):
    return {name: name for name in names}


def grader(group, members):
    """Depends on the order, verdict and score of every member, and on their number."""
    weight = sum(n * (list(Verdict).index(v) + score) for n, (v, score) in enumerate(members, 1))
    return GroupResult(group.name, Verdict.RTE if int(weight) % 4 == 3 else Verdict.AC, weight)


def run(problem, outcome, lazy=True, slots=1, choose=min):
    plan, running, ran = Plan(problem, lazy), [], []
    while True:
        running = [test for test in running if plan.is_wanted(test)]
        idle = (test for test in plan.wanted() if test not in running)
        running += list(islice(idle, slots - len(running)))
        if not running:
            return report(plan.results(), plan.group_results(grader)), ran
        test = running.pop(choose(range(len(running))))
        ran.append(test.name)
        plan.record(outcome(test))


def failing(**verdicts):
    return lambda test: result(test.name, verdicts.get(test.name, "AC"))


def random_problem(random):
    names = [f"t{number}" for number in range(random.randint(1, 12))]
    numbers, finished = count(), []

    def group(depth):
        name = f"g{next(numbers)}" if depth else ""
        requires = random.sample(finished, 1) if finished and random.random() < 0.25 else []
        members = [
            group(depth + 1) if random.random() < 0.8 - 0.3 * depth else random.choice(names)
            for _ in range(random.randint(1, 4))
        ]
        finished.append(name)
        modes = ["sum", "sum", "min", "max", "avg", "product", "pass-fail", "custom"]
        return Group(
            name=name,
            members=tuple(members),
            aggregation=random.choice(modes),
            accepts=random.choice(["all", "all", "any", "always"]),
            stops_at_rejection=random.random() < 0.5,
            keeps_score=random.random() < 0.15,
            worst_error=random.random() < 0.5,
            accept_score=Decimal(random.randint(0, 5)),
            reject_score=Decimal(random.randint(0, 1)),
            max_score=Decimal(random.choice([1000, 1000, 10**9, 10**9, 5])),
            requires=tuple(requires),
            ignored=bool(depth) and random.random() < 0.1,
        )

    root = group(0)
    root = msgspec.structs.replace(root, members=(*root.members, random.choice(names)))
    inputs = {name: "x" * random.randrange(20) for name in names}
    return problem_of(inputs, root if random.random() < 0.9 else None, validator_scores="bounded")


def random_outcome(problem, random):
    verdicts = ["WA", "TLE", "RTE", *["AC"] * random.choice([3, 12])]
    fractions = [{}] * 12 + [{"fraction": "0.5"}, {"fraction": "0"}]
    by_input = {
        it.input: (random.choice(verdicts), random.choice(fractions)) for it in problem.tests
    }
    return lambda test: result(test.name, by_input[test.input][0], **by_input[test.input][1])


def grade_or_error(problem, judged):
    try:
        return grade(problem, judged)
    except ScoreError as error:
        return str(error)


@seeded
@given(st.randoms(use_true_random=True))
def test_lazy_full_and_parallel_judging_agree(random):
    problem = random_problem(random)
    outcome = random_outcome(problem, random)
    lazy, ran = run(problem, outcome)
    full, _ = run(problem, outcome, lazy=False)
    parallel, _ = run(problem, outcome, slots=random.randint(2, 6), choose=random.choice)
    assert full.tests == tuple(map(outcome, problem.tests))
    assert parallel == lazy
    assert grade_or_error(problem, lazy) == grade_or_error(problem, full)
    inputs = {test.name: test.input for test in problem.tests}
    assert len({inputs[name] for name in ran}) == len(ran)


@seeded
@given(st.randoms(use_true_random=True))
def test_small_tests_first_changes_no_score(random):
    problem = random_problem(random)
    outcome = random_outcome(problem, random)
    before, after = (
        grade_or_error(it, run(it, outcome)[0]) for it in (problem, small_tests_first(problem))
    )
    assert getattr(before, "subtasks", before) == getattr(after, "subtasks", after)


def test_small_tests_first_keeps_the_samples_ahead():
    problem = problem_of({"sample/1": "xxx", "secret/1": "xx", "secret/2": "x"})
    names = [test.name for test in small_tests_first(problem).tests]
    assert names == ["sample/1", "secret/2", "secret/1"]


def test_a_failure_spares_its_group_and_those_that_require_it_but_no_shared_test():
    def subtask(name, tests, *requires):
        points = Decimal(10)
        return Group(
            name=name, members=tuple(tests), aggregation="min", max_score=points, requires=requires
        )

    groups = (
        subtask("1", "abc"),
        subtask("2", "cd"),
        subtask("3", "e", "1"),
        subtask("4", "f", "3"),
    )
    problem = problem_of(distinct("abcdef"), Group(name="", members=groups, accepts="always"))
    judged, ran = run(problem, failing(a="TLE"))
    assert ran == ["a", "c", "d"]
    assert msgspec.structs.astuple(grade(problem, judged)) == ("TLE", 10, (0, 10, 0, 0))
    assert max_score(problem) == 40


def test_a_failure_ahead_cancels_only_later_tests():
    problem = problem_of(distinct("abcd"))
    plan = Plan(problem)
    plan.record(result("c", "WA"))
    assert [test.name for test in plan.wanted()] == ["a", "b"]
    assert [plan.is_wanted(test) for test in problem.tests] == [True, True, False, False]
    plan.record(result("a", "RTE"))
    assert (list(plan.wanted()), plan.results()) == ([], (result("a", "RTE"),))


def test_a_problem_can_turn_laziness_off():
    problem = msgspec.structs.replace(problem_of(distinct("abc")), lazy=False)
    assert run(problem, failing(a="WA"))[1] == ["a", "b", "c"]


def test_a_custom_grader_hears_of_the_members_up_to_a_break():
    root = Group(
        name="",
        members=tuple("abc"),
        aggregation="custom",
        stops_at_rejection=True,
        accept_score=Decimal("2.5"),
    )
    plan, heard = Plan(problem_of(distinct("abc"), root)), []
    for test in plan.wanted():
        plan.record(failing(b="WA")(test))
    plan.group_results(lambda _, members: heard.extend(members))
    assert heard == [("AC", Decimal("2.5")), ("WA", 0)]


def test_planning_stays_linear_while_the_first_test_is_slow():
    def cpu_s(size):
        plan, start = Plan(problem_of(distinct(map(str, range(size))))), time.process_time()
        while ahead := list(islice(plan.wanted(), 1, 2)):
            plan.record(result(ahead[0].name))
        plan.record(result("0"))
        assert len(plan.results()) == size
        return time.process_time() - start

    assert cpu_s(10_000) < 40 * cpu_s(1000)

"""Signs that a test or a limit may be wrong, in each problem's latest submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from sqlalchemy import and_, func, select, tuple_, union_all

from domserver.queries.contests import ContestView
from domserver.queries.problems import ProblemView
from domserver.queries.verification import problem_statuses
from domserver.storage.base import db
from domserver.storage.models.submissions import Judgement, Run, Submission
from domserver.storage.selection import IS_OUTDATED
from domserver.storage.store import current_store
from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import Verification

LATEST = 100
MIN_TEAMS = 5
FAILING_SHARE = 0.9
SPEED_UP = 10
MIN_USUAL_S = 0.2  # below it, a tenth cannot be measured
MARGIN = 0.1


class Suspicion(NamedTuple):
    problem: ProblemView
    message: str
    numbers: list[int]  # the submissions to look at


def list_suspicions(contest: ContestView, problems: Sequence[ProblemView]) -> list[Suspicion]:
    judged = _latest_judged(problems) if problems else []
    failures = _failures([it.judgement for it in judged if it.verdict != Verdict.AC])
    statuses = problem_statuses(contest)
    found: list[Suspicion] = []
    for problem in problems:
        own = [it for it in judged if it.problem == problem.key]
        found += _hard_tests(problem, own, failures)
        found += _too_fast(problem, own, statuses[problem.key].found)
        found += _close_calls(problem, own, failures)
    return found


def _latest_judged(problems: Sequence[ProblemView]) -> Sequence[Any]:
    latest = (
        select(Submission.id)
        .where(Submission.contest_problem_id == it.key, Submission.number.is_not(None))
        .order_by(Submission.number.desc())
        .limit(LATEST)
        .subquery()
        for it in problems
    )
    counts = Judgement.is_current | Judgement.is_held
    return db.session.execute(
        select(
            Submission.number,
            Submission.contest_problem_id.label("problem"),
            Submission.participation_id.label("team"),
            Submission.language,
            Judgement.id.label("judgement"),
            Judgement.verdict,
            Judgement.max_cpu_s,
        )
        .join(Judgement, and_(Judgement.submission_id == Submission.id, counts))
        .where(Submission.id.in_(union_all(*map(select, latest))), ~Submission.ignored)
        .where(~IS_OUTDATED, Judgement.max_cpu_s.is_not(None))
        .order_by(Submission.number)
    ).all()


def _failures(judgements: list[int]) -> dict[int, Any]:
    """The first run that failed in each."""
    first = (
        select(Run.judgement_id, func.min(Run.ordinal))
        .where(Run.judgement_id.in_(judgements), Run.verdict != Verdict.AC)
        .group_by(Run.judgement_id)
    )
    runs = select(Run.__table__).where(tuple_(Run.judgement_id, Run.ordinal).in_(first))
    return {run.judgement_id: run for run in db.session.execute(runs)}


def _hard_tests(
    problem: ProblemView, judged: list[Any], failures: dict[int, Any]
) -> Iterator[Suspicion]:
    """Of the teams that get as far as the test, hardly any get further."""
    tests = current_store().blobs.problem(problem.manifest).tests
    furthest: dict[int, tuple[int, int]] = {}
    for it in judged:
        place = failures[it.judgement].ordinal if it.judgement in failures else len(tests) + 1
        furthest[it.team] = max(furthest.get(it.team, (0, 0)), (place, it.number))
    stuck: dict[int, list[int]] = defaultdict(list)
    for place, number in furthest.values():
        stuck[place].append(number)
    for place, numbers in sorted(stuck.items()):
        reached = sum(len(others) for further, others in stuck.items() if further >= place)
        if place <= len(tests) and len(numbers) >= max(MIN_TEAMS, FAILING_SHARE * reached):
            message = (
                f"{len(numbers)} of the {reached} teams that reach test {tests[place - 1].name} "
                "fail it. Check its input and answer."
            )
            yield Suspicion(problem, message, sorted(numbers))


def _too_fast(
    problem: ProblemView, judged: list[Any], verification: Verification | None
) -> Iterator[Suspicion]:
    """Beside the jury's fastest solution or, without one, the other teams in the language."""
    solutions = verification.solutions if verification else ()
    jurys = [max(it.cpu_s) for it in solutions if it.verdict is Verdict.AC and it.cpu_s]
    accepted = [it for it in judged if it.verdict == Verdict.AC]
    usual = {}
    for language in {it.language for it in accepted}:
        times = [it.max_cpu_s for it in accepted if it.language == language]
        usual[language] = min(jurys, default=median(times) if len(times) >= MIN_TEAMS else 0)
    if numbers := [
        it.number
        for it in accepted
        if usual[it.language] >= max(MIN_USUAL_S, SPEED_UP * it.max_cpu_s)
    ]:
        than = "the jury's fastest solution" if jurys else "most in their language"
        message = f"Accepted, and over {SPEED_UP} times as fast as {than}. The tests may be weak."
        yield Suspicion(problem, message, numbers)


def _close_calls(
    problem: ProblemView, judged: list[Any], failures: dict[int, Any]
) -> Iterator[Suspicion]:
    def is_close(it: Any) -> bool:
        limit_s = problem.limits_by_language.get(it.language, problem.limits).time_s
        if it.verdict == Verdict.AC:
            return bool(it.max_cpu_s >= (1 - MARGIN) * limit_s)
        run = failures.get(it.judgement)
        ended = run and run.verdict is Verdict.TLE and not run.details.get("was_stopped")
        return bool(run and ended and run.cpu_s <= (1 + MARGIN) * limit_s)

    if numbers := [it.number for it in judged if is_close(it)]:
        yield Suspicion(problem, f"Within {MARGIN:.0%} of the time limit, on either side.", numbers)

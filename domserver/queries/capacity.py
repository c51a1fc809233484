"""How many slots a contest needs, and how many are wanted just now."""

import math
from bisect import bisect_left
from statistics import fmean

from msgspec import Struct
from sqlalchemy import and_, func, select

from domserver import clock
from domserver.errors import RefusedError
from domserver.queries.contests import ContestView
from domserver.queries.judging import WaitingWork, contests_due_within
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem, ProblemVersion, VerificationResult
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.store import current_store
from judgehost.contract.verdicts import Verdict

ASSUMED_PEAK = 0.3  # submissions by a team in the busiest minute
COMPILING_S = 1.0
LEAD_TIME = 30 * clock.MINUTE  # for an autoscaler's hosts to start and preload
_MAY_WAIT_LONGER = 0.05
_WAIT_S = 10
_ENOUGH_JUDGEMENTS, _LATEST_JUDGEMENTS = 10, 200
_JOBS_PER_WANTED_SLOT = 10


class Cost(Struct, frozen=True):
    problem: str
    seconds: float  # of a slot, for one submission
    measured_on: str


class Estimate(Struct, frozen=True):
    problems: list[Cost]
    teams: int
    peak_per_minute: float
    slots: int


def estimate(
    contest: ContestView,
    like: ContestView | None = None,
    teams: int | None = None,
    wait_s: float = _WAIT_S,
) -> Estimate:
    """Every problem is taken to be tried equally often."""
    costs = _costs(contest)
    teams = teams or _count_teams(contest)
    peak = teams * (_peak_of(like) if like else ASSUMED_PEAK)
    cost_s = fmean(it.seconds for it in costs) if costs else 0
    return Estimate(costs, teams, round(peak, 3), slots_for(peak / 60, cost_s, wait_s))


def slots_for(per_second: float, cost_s: float, wait_s: float) -> int:
    """The fewest at which all but a few wait no longer than that, by Erlang's C formula."""
    load, slots, blocking = per_second * cost_s, 0, 1.0
    while load:
        slots += 1
        blocking = load * blocking / (slots + load * blocking)  # Erlang's B
        if slots > load:
            waits = slots * blocking / (slots - load * (1 - blocking))
            if waits * math.exp((load - slots) * wait_s / cost_s) <= _MAY_WAIT_LONGER:
                break
    return slots


def wanted_slots(running: int, waiting: list[WaitingWork]) -> int:
    """For the contests that run or start soon, or for the work at hand if that is more."""
    planned = (estimate(it).slots for it in contests_due_within(LEAD_TIME))
    jobs = sum(it.jobs for it in waiting if not it.hold)
    return max(sum(planned), running + math.ceil(jobs / _JOBS_PER_WANTED_SLOT))


def _costs(contest: ContestView) -> list[Cost]:
    problems = db.session.execute(
        select(ContestProblem.id, ContestProblem.external_id, ProblemVersion.manifest)
        .add_columns(VerificationResult.found)
        .join(ContestProblem.version)
        .outerjoin(VerificationResult, VerificationResult.version_id == ProblemVersion.id)
        .where(ContestProblem.contest_id == contest.key)
        .order_by(ContestProblem.ordinal)
    )
    costs = []
    for key, name, manifest, verification in problems.all():
        judged = _judging_times(key)
        jurys = [sum(it.cpu_s) for it in verification.solutions if it.cpu_s] if verification else []
        if len(judged) >= _ENOUGH_JUDGEMENTS:
            seconds, source = fmean(judged), f"{len(judged)} submissions"
        elif jurys:
            seconds, source = COMPILING_S + fmean(jurys), f"{len(jurys)} of the jury's solutions"
        else:
            problem = current_store().blobs.problem(manifest)
            seconds = COMPILING_S + len(problem.tests) * problem.limits.time_s / 4
            source = "nothing: a quarter of the limit on each test"
        costs.append(Cost(name, round(seconds, 3), source))
    return costs


def _judging_times(problem_key: int) -> list[float]:
    latest = select(Submission.id).filter_by(contest_problem_id=problem_key)
    latest = latest.where(Submission.number.is_not(None)).order_by(Submission.number.desc())
    spans = db.session.scalars(
        select(Judgement.ended - Judgement.started).where(
            Judgement.submission_id.in_(latest.limit(_LATEST_JUDGEMENTS)),
            and_(Judgement.judgehost_id.is_not(None), Judgement.verdict != Verdict.JE),
        )
    )
    return [span / clock.SECOND for span in spans]


def _count_teams(contest: ContestView) -> int:
    count = select(func.count()).where(Participation.contest_id == contest.key)
    return db.session.scalar(count) or 0


def _peak_of(past: ContestView) -> float:
    """The most submissions in any 60 seconds, for each team that submitted at all."""
    of_contest = Submission.contest_id == past.key
    times = sorted(db.session.scalars(select(Submission.time).where(of_contest)))
    if not times:
        raise RefusedError(f"{past.id} has no submissions. Import a past contest with its history.")
    teams = select(func.count(Submission.participation_id.distinct())).where(of_contest)
    most = max(bisect_left(times, time + clock.MINUTE) - at for at, time in enumerate(times))
    return most / (db.session.scalar(teams) or 1)

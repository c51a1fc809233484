"""The one page that a jury keeps open during a contest."""

from collections import Counter
from typing import NamedTuple

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from domserver.actions.review import set_paused
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.clock import MINUTE
from domserver.live.hub import current_hub
from domserver.queries import judging, review
from domserver.queries.clarifications import count_open_questions, open_questions
from domserver.queries.rejudgings import open_rejudgings
from domserver.queries.submissions import list_submissions
from domserver.queries.suspicions import list_suspicions
from domserver.scoring.attempts import Outcome
from domserver.scoring.standings import Statistics
from domserver.web.context import done, requested_contest, required_field
from judgehost.contract import values

blueprint = Blueprint("dashboard", __name__, url_prefix="/contests/<contest_id>/jury")

SHOWN = 8
MAX_BARS = 60
MAX_COUNTED = 1000  # of each kind of job


class Bar(NamedTuple):
    minute: int
    accepted: int
    rejected: int
    pending: int


@blueprint.get("/dashboard")
@allow(Access.JURY)
def show(contest_id: str) -> str:
    contest = requested_contest()
    with current_hub().scoreboards.read(contest, JURY) as board:
        standings = [ranking.standings for ranking in board.rankings.values()]
        timeline = sum((it.timeline() for it in standings), Counter())
        statistics = {
            key: sum((it.statistics[key] for it in standings), Statistics())
            for key in board.rules.worth
        }
    minutes = max([contest.schedule.duration // MINUTE, *(at + 1 for at, _ in timeline)])
    step = max(1, -(-minutes // MAX_BARS))
    latest = list_submissions(contest, JURY, newest=SHOWN)
    return render_template(
        "review/dashboard.html",
        contest=contest,
        alerts=judging.list_alerts(SHOWN),
        hosts=[it for it in judging.list_judgehosts() if it.state != "revoked"],
        waiting=judging.waiting_work(MAX_COUNTED),
        max_counted=MAX_COUNTED,
        questions=open_questions(contest, JURY, oldest=SHOWN),
        question_count=count_open_questions(contest),
        held=review.count_held(contest),
        rejudgings=open_rejudgings(contest),
        suspicions=list_suspicions(contest, board.problems),
        problems=board.problems,
        statistics=statistics,
        switches=review.problem_switches(contest),
        bars=_bars(timeline, minutes, step),
        step=step,
        submissions=latest,
        latest=review.latest_judgements([it.key for it in latest]),
    )


def _bars(timeline: Counter[tuple[int, Outcome]], minutes: int, step: int) -> list[Bar]:
    counts: Counter[tuple[int, Outcome]] = Counter()
    for (minute, outcome), count in timeline.items():
        kind = Outcome.REJECTED if outcome is Outcome.VOID else outcome
        counts[minute - minute % step, kind] += count
    kinds = (Outcome.ACCEPTED, Outcome.REJECTED, Outcome.PENDING)
    return [Bar(at, *(counts[at, it] for it in kinds)) for at in range(0, minutes or 1, step)]


@blueprint.post("/pause")
@allow(Access.JURY)
def pause(contest_id: str) -> ResponseReturnValue:
    problem, paused = (
        required_field("problem", values.text),
        required_field("paused", values.boolean),
    )
    set_paused(requested_contest().key, problem, paused)
    said = "wait until it is resumed" if paused else "are judged again"
    return done(f"Submissions to {problem} {said}.", ".show")

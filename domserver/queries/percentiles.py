"""How an accepted practice solution compares with others. Contests' submissions never count."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import func, select

from domserver.queries.sent import Sent
from domserver.storage.base import db
from domserver.storage.models.submissions import Judgement, Mode, Submission
from judgehost.contract.verdicts import Verdict

BARS = 24


class Distribution(Struct, frozen=True):
    """The bars divide `low` to `high` evenly, and count this solution too."""

    beats_percent: float  # an equal one counts half
    low: float
    high: float
    bars: list[int]
    own_bar: int


class Comparison(Struct, frozen=True):
    """With the best of each other person who solved the problem in this language."""

    others: int
    time_s: Distribution
    memory_kib: Distribution


def compare(sent: Sent, cpu_s: float, memory_kib: int) -> Comparison | None:
    owner = db.session.scalar(select(Submission.account_id).filter_by(id=sent.key))
    bests = db.session.execute(
        select(func.min(Judgement.max_cpu_s), func.min(Judgement.max_memory_kib))
        .join(Submission, Submission.id == Judgement.submission_id)
        .where(
            Submission.contest_problem_id == sent.place.problem.key,
            Submission.number.is_(None),
            Submission.mode == Mode.SUBMIT,
            Submission.language == sent.language,
            Submission.account_id != owner,
            Judgement.is_current,
            Judgement.verdict == Verdict.AC,
            Judgement.max_cpu_s.is_not(None),
        )
        .group_by(Submission.account_id)
    ).all()
    if not bests:
        return None
    times, memories = zip(*bests, strict=True)
    in_milliseconds = [round(it, 3) for it in times]
    return Comparison(
        len(bests),
        distribution(round(cpu_s, 3), in_milliseconds),
        distribution(memory_kib, memories),
    )


def distribution(own: float, others: Sequence[float]) -> Distribution:
    low, high = min(own, *others), max(own, *others)

    def bar_of(value: float) -> int:
        return min(int(BARS * (value - low) / (high - low)), BARS - 1) if high > low else 0

    beaten = sum(1 if it > own else 0.5 if it == own else 0 for it in others)
    counts = Counter(map(bar_of, (own, *others)))
    bars = [counts[bar] for bar in range(BARS)]
    return Distribution(round(100 * beaten / len(others), 1), low, high, bars, bar_of(own))

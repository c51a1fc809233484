"""Which submissions the jury means. A list shows just those that a rejudge would take."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, select

from domserver.clock import MINUTE
from domserver.schedule import Schedule
from domserver.storage.hints import of_many
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.queue import Judgehost
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.models.teams import Participation

PENDING, REJECTED = "PENDING", "REJECTED"
MARKS = {
    "outdated": "Judged on an older version",
    "overridden": "Overridden",
    "ignored": "Ignored",
}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """All that is given must hold. Ids are external, and times are on the contest's clock."""

    problem: str | None = None
    team: str | None = None
    language: str | None = None
    verdict: str | None = None  # also PENDING, or REJECTED for any but AC
    judgehost: str | None = None
    mark: str | None = None
    since: int | None = None
    until: int | None = None
    number: int | None = None

    def __str__(self) -> str:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        words = (
            f"minute {value / MINUTE:g}" if name in ("since", "until") else value
            for name, value in given.items()
        )
        titles = ({"number": "submission ", "mark": ""}.get(name, f"{name} ") for name in given)
        return ", ".join(map("{}{}".format, titles, words)) or "all submissions"

    def conditions(self, contest_id: int, schedule: Schedule) -> list[ColumnElement[bool]]:
        """For submissions with an outer join to their current judgement."""

        def key_of(model: Any, name: str | None) -> Any:
            found = select(model.id).filter_by(contest_id=contest_id, external_id=name)
            return found.correlate(None).scalar_subquery()

        verdict = (self.verdict or "").upper()
        host = select(Judgehost.id).filter_by(name=self.judgehost).correlate(None).scalar_subquery()
        problem = key_of(ContestProblem, self.problem)
        of_verdict = {PENDING: Judgement.id.is_(None), REJECTED: Judgement.verdict != "AC"}
        of_mark = {
            "outdated": IS_OUTDATED,
            "overridden": Judgement.override_reason.is_not(None),
            "ignored": Submission.ignored.expression,
        }
        wanted = (
            (self.problem, of_many(Submission.contest_problem_id == problem)),
            (self.team, Submission.participation_id == key_of(Participation, self.team)),
            (self.language, Submission.language == self.language),
            (self.verdict, of_verdict.get(verdict, Judgement.verdict == verdict)),
            (self.judgehost, Judgement.judgehost_id == host),
            (self.mark, of_mark[self.mark or "ignored"]),
            (self.since, Submission.time >= (schedule.instant_at(self.since or 0) or 0)),
            (self.until, Submission.time < (schedule.instant_at(self.until or 0) or 0)),
            (self.number, Submission.number == self.number),
        )
        return [condition for given, condition in wanted if given is not None]


IS_OUTDATED = Judgement.override_reason.is_(None) & (
    Judgement.version_id
    != select(ContestProblem.version_id)
    .where(ContestProblem.id == Submission.contest_problem_id)
    .correlate(Submission)
    .scalar_subquery()
)

"""Suspected copies. All of it is for the jury alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from domserver.auth.audience import JURY
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.problems import ProblemView, list_problems
from domserver.queries.submissions import SubmissionView, list_submissions
from domserver.queries.teams import TeamView, list_teams
from domserver.similarity.grouping import clusters
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.similarity import (
    CaseState,
    Distribution,
    SimilarityCase,
    SimilarityCheck,
    SimilaritySource,
)
from domserver.storage.models.submissions import Submission, SubmissionFile
from domserver.storage.models.teams import Participation


class CaseRow(NamedTuple):
    id: int
    state: CaseState
    problem_key: int
    problem_label: str
    language: str
    score: float
    source_id: int | None
    first_team_id: str | None  # None for an outside source
    first_name: str
    second_team_id: str
    second_name: str

    @property
    def parties(self) -> tuple[str | int | None, str]:
        return self.first_team_id or self.source_id, self.second_team_id


@dataclass(frozen=True)
class Side:
    name: str
    files: dict[str, bytes]
    # An outside source has none of these.
    team: TeamView | None = None
    submission: SubmissionView | None = None
    tries: Collection[SubmissionView] = ()  # all of the team's, on this problem


@dataclass(frozen=True)
class CaseView:
    case: SimilarityCase
    problem: ProblemView
    sides: tuple[Side, Side]


def count_open_cases(contest: ContestView) -> int:
    return count_cases(contest)[CaseState.OPEN]


def count_cases(contest: ContestView) -> dict[CaseState, int]:
    query = select(SimilarityCase.state, func.count()).filter_by(contest_id=contest.key)
    counts = dict(db.session.execute(query.group_by(SimilarityCase.state)).all())
    return dict.fromkeys(CaseState, 0) | counts


def last_check(contest: ContestView) -> SimilarityCheck | None:
    ended = SimilarityCheck.submissions.is_not(None)
    query = select(SimilarityCheck).filter_by(contest_id=contest.key).where(ended)
    return db.session.scalar(query.order_by(SimilarityCheck.id.desc()).limit(1))


def list_sources(contest: ContestView) -> list[SimilaritySource]:
    query = select(SimilaritySource).filter_by(contest_id=contest.key)
    return list(db.session.scalars(query.order_by(SimilaritySource.id)))


def list_cases(contest: ContestView, state: CaseState | None = None) -> list[CaseRow]:
    """The most suspicious first."""
    case = SimilarityCase
    one, other = aliased(Submission), aliased(Submission)
    first, second = aliased(Participation), aliased(Participation)
    query = (
        select(
            *(case.id, case.state, case.contest_problem_id, ContestProblem.label, case.language),
            *(case.score, case.source_id, first.external_id),
            func.coalesce(first.display_name, first.name, SimilaritySource.name),
            second.external_id,
            func.coalesce(second.display_name, second.name),
        )
        .join(ContestProblem, ContestProblem.id == case.contest_problem_id)
        .outerjoin(SimilaritySource, SimilaritySource.id == case.source_id)
        .outerjoin(one, one.id == case.first_id)
        .outerjoin(first, first.id == one.participation_id)
        .join(other, other.id == case.second_id)
        .join(second, second.id == other.participation_id)
        .where(case.contest_id == contest.key, *([case.state == state] if state else []))
        .order_by(case.suspicion.desc(), case.id)
    )
    return [CaseRow(*it) for it in db.session.execute(query)]


def list_clusters(contest: ContestView, state: CaseState) -> list[list[CaseRow]]:
    """Cases of one problem that hang together by their teams, the most suspicious first."""
    rows = list_cases(contest, state)
    links = [
        ((it.problem_key, it.language, one), (it.problem_key, it.language, other))
        for it in rows
        for one, other in [it.parties]
    ]
    return [[rows[it] for it in cluster] for cluster in clusters(links)]


def summaries(case_ids: Collection[int]) -> dict[int, tuple[Distribution, tuple[str, ...]]]:
    """The distribution and the evidence of each case."""
    case = SimilarityCase
    query = select(case.id, case.distribution, case.evidence).where(case.id.in_(case_ids))
    return {key: (distribution, words) for key, distribution, words in db.session.execute(query)}


def get_case(contest: ContestView, case_id: int) -> CaseView:
    case = db.session.scalar(select(SimilarityCase).filter_by(contest_id=contest.key, id=case_id))
    if not case:
        raise NotFoundError(f"There is no case {case_id}. A later check may have replaced it.")
    problem = next(it for it in list_problems(contest, JURY) if it.key == case.contest_problem_id)
    if case.first_id:
        first = _side(contest, case.first_id)
    else:
        source = db.session.get_one(SimilaritySource, case.source_id)
        first = Side(source.name, {source.name: source.content})
    return CaseView(case, problem, (first, _side(contest, case.second_id)))


def _side(contest: ContestView, key: int) -> Side:
    row = db.session.get_one(Submission, key)
    keys = select(Submission.id).filter_by(
        participation_id=row.participation_id, contest_problem_id=row.contest_problem_id
    )
    tries = list_submissions(contest, JURY, keys=db.session.scalars(keys).all())
    submission = next(it for it in tries if it.key == key)
    (team,) = list_teams(contest, submission.team_id)
    return Side(team.shown_name, files_of([key])[key], team, submission, tries)


def files_of(keys: Collection[int]) -> dict[int, dict[str, bytes]]:
    """In the same order on every database, since matches count lines through them."""
    file = SubmissionFile
    query = select(file.submission_id, file.name, file.content).where(file.submission_id.in_(keys))
    found: dict[int, dict[str, bytes]] = defaultdict(dict)
    for key, name, content in sorted(db.session.execute(query)):
        found[key][name] = content
    return found


def addresses_of(keys: Collection[int]) -> dict[int, str | None]:
    query = select(Submission.id, Submission.address).where(Submission.id.in_(keys))
    return dict(db.session.execute(query).all())


def count_submissions(contest: ContestView) -> int:
    query = select(func.count(Submission.id)).filter_by(contest_id=contest.key)
    return db.session.scalar(query) or 0


def submission_batches(contest: ContestView, size: int) -> Iterator[list[SubmissionView]]:
    """No transaction stays open between two."""
    after = 0
    while batch := list_submissions(contest, JURY, after=after, oldest=size):
        yield batch
        db.session.close()
        after = batch[-1].number

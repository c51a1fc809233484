"""All that an export holds of a contest, whatever the freeze. For admins."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Select, select

from domserver.formats import archive
from domserver.queries.contests import ContestView, list_languages
from domserver.storage.base import db
from domserver.storage.models.awards import GivenAward
from domserver.storage.models.contests import Contest
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Judgement, Run, Submission, SubmissionFile
from domserver.storage.models.teams import Participation
from domserver.storage.unfinished import in_time

PAGE = 1000
_ROWS_IN_MEMORY = 50  # of sources, which may be megabytes each


class Page(NamedTuple):
    submissions: list[Any]
    judgements: dict[int, list[Any]]  # by submission
    runs: dict[int, list[Any]]  # by judgement


@contextmanager
def standing_still() -> Iterator[None]:
    """Every read within sees the database as it was at one moment. No writer waits for that."""
    connection = db.session.connection()
    is_sqlite = connection.dialect.name == "sqlite"
    db.session.expire_all()
    connection.exec_driver_sql("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        yield
    finally:
        connection.exec_driver_sql("ROLLBACK")


def last_number(contest: ContestView) -> int:
    return db.session.scalar(select(Contest.last_submission_number).filter_by(id=contest.key)) or 0


def pages(contest: ContestView) -> Iterator[Page]:
    """In order of number."""
    after = 0
    query = (
        select(Submission.id, Submission.number, Submission.external_id, Submission.time)
        .add_columns(Submission.language, Submission.entry_point, Submission.ignored)
        .add_columns(Submission.contest_problem_id, ContestProblem.version_id, Participation.starts)
        .add_columns(
            Participation.external_id.label("team"), in_time(contest.schedule).label("counts")
        )
        .join(Participation, Participation.id == Submission.participation_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .where(Submission.contest_id == contest.key)
        .order_by(Submission.number)
        .limit(PAGE)
    )
    while submissions := _rows(query.where(Submission.number > after)):
        after = submissions[-1].number
        theirs = Judgement.submission_id.in_([it.id for it in submissions])
        page = Page(submissions, defaultdict(list), defaultdict(list))
        # Not by key, which an import does not keep.
        for row in sorted(_rows(select(Judgement.__table__).where(theirs)), key=_when):
            page.judgements[row.submission_id].append(row)
        for row in _rows(select(Run.__table__).join(Judgement).where(theirs).order_by(Run.ordinal)):
            page.runs[row.judgement_id].append(row)
        yield page


def _when(judgement: Any) -> tuple[int, str]:
    return judgement.ended, judgement.external_id


def _rows(query: Select[*tuple[Any, ...]]) -> list[Any]:
    return list(db.session.connection().execute(query))


def sources(keys: list[int]) -> Iterator[tuple[int, list[Any]]]:
    """Of each of these submissions in turn, by name."""
    for first in range(0, len(keys), _ROWS_IN_MEMORY):
        files: dict[int, list[Any]] = {key: [] for key in keys[first : first + _ROWS_IN_MEMORY]}
        query = select(SubmissionFile.__table__).where(SubmissionFile.submission_id.in_(files))
        for row in sorted(_rows(query), key=lambda it: it.name):
            files[row.submission_id].append(row)
        yield from files.items()


def adjustments_of(contest: ContestView) -> archive.Adjustments:
    def rows(model: Any, order: Any, *conditions: Any) -> list[Any]:
        query = select(model.__table__).filter_by(contest_id=contest.key).where(*conditions)
        return _rows(query.order_by(order))

    schedule = contest.schedule
    return archive.Adjustments(
        outages=schedule.outages,
        held_freeze=schedule.held_freeze,
        freeze_duration=schedule.freeze_duration if schedule.held_freeze else None,
        team_freezes={
            it.external_id: it.freezes
            for it in rows(Participation, Participation.id, Participation.freezes.is_not(None))
        },
        penalty_time=contest.options.penalty_time if contest.is_scored else None,
        problems={
            it.external_id: archive.ProblemAdjustments(
                points=it.points,
                voided=it.voided,
                paused=it.paused,
                holds_verdicts=it.holds_verdicts,
                edits=msgspec.structs.replace(it.edits, time_s=None, derived_time_s=None),
            )
            for it in rows(ContestProblem, ContestProblem.ordinal)
        },
        languages={
            it.id: archive.LanguageAdjustments(it.toolchain, it.libraries or None)
            for it in list_languages(contest)
            if it.toolchain or it.libraries
        },
        awards=tuple(
            archive.AwardRecord(it.external_id, it.citation, it.team_ids)
            for it in rows(GivenAward, GivenAward.id)
        ),
    )

"""The problems that are open for practice."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, select

from domserver.auth.audience import JURY, PUBLIC, Audience
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView, list_contests
from domserver.queries.submissions import own_cells
from domserver.queries.visibility import is_frozen_for
from domserver.storage.base import db
from domserver.storage.models.archive import ArchiveEntry
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.submissions import Judgement, Mode, Submission
from domserver.storage.models.teams import Participation
from judgehost.contract.verdicts import Verdict


class ArchivedProblem(NamedTuple):
    key: int
    slug: str
    name: str
    tags: tuple[str, ...]
    feedback: str | None
    contest: ContestView
    is_open: bool

    @property
    def origin(self) -> str | None:
        return None if self.contest.options.private else self.contest.name


def is_over(contest: ContestView) -> bool:
    return bool(contest.state.ended) and not is_frozen_for(contest, PUBLIC)


def has_archive() -> bool:
    return db.session.scalar(select(ArchiveEntry.slug).limit(1)) is not None


def list_archive(audience: Audience, *conditions: ColumnElement[bool]) -> list[ArchivedProblem]:
    """A problem closes while any contest uses it: practice would be judging without penalty."""
    rows = db.session.execute(
        select(
            ArchiveEntry.__table__,
            ContestProblem.name,
            ContestProblem.contest_id,
            ProblemVersion.imported,
        )
        .join(ContestProblem, ContestProblem.id == ArchiveEntry.contest_problem_id)
        .join(ContestProblem.version)
        .where(*conditions)
        .order_by(ContestProblem.contest_id.desc(), ContestProblem.ordinal)
    ).all()
    if not rows:
        return []
    contests = {it.key: it for it in list_contests(JURY)}
    over = {key for key, it in contests.items() if is_over(it)}
    running = [key for key, it in contests.items() if it.state.started and not it.state.ended]
    in_use = set(
        db.session.scalars(
            select(ProblemVersion.imported)
            .join(ContestProblem, ContestProblem.version_id == ProblemVersion.id)
            .where(ContestProblem.contest_id.in_(running))
        )
    )
    found = (
        ArchivedProblem(
            key=row.contest_problem_id,
            slug=row.slug,
            name=row.name,
            tags=row.tags,
            feedback=row.feedback,
            contest=contests[row.contest_id],
            is_open=row.contest_id in over and row.imported not in in_use,
        )
        for row in rows
        if row.contest_id in contests
    )
    return [it for it in found if it.is_open or audience.is_jury]


def archived_from(contest: ContestView, audience: Audience) -> dict[int, ArchivedProblem]:
    if not contest.state.ended and not audience.is_jury:
        return {}
    return {it.key: it for it in list_archive(audience, ContestProblem.contest_id == contest.key)}


def get_archived(slug: str) -> ArchivedProblem:
    if found := list_archive(PUBLIC, ArchiveEntry.slug == slug):
        return found[0]
    raise NotFoundError(f"The archive has no problem {slug!r} that is open now.")


def search(problems: list[ArchivedProblem], text: str, tag: str | None) -> list[ArchivedProblem]:
    def matches(it: ArchivedProblem) -> bool:
        known = " ".join((it.name, it.slug, it.origin or "", *it.tags)).casefold()
        return all(word in known for word in text.casefold().split())

    return [it for it in problems if (not tag or tag in it.tags) and matches(it)]


def own_marks(audience: Audience) -> dict[int, bool]:
    """Whether each problem that was tried is solved, in practice or in its contest."""
    if not audience.account_id:
        return {}
    tries = (
        select(Submission.contest_problem_id, Judgement.verdict)
        .join(ArchiveEntry, ArchiveEntry.contest_problem_id == Submission.contest_problem_id)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
    )
    marks: dict[int, bool] = {}
    for key, verdict in db.session.execute(
        tries.where(
            Submission.account_id == audience.account_id,
            Submission.contest_id.is_(None),
            Submission.mode == Mode.SUBMIT,
        ).distinct()
    ):
        marks[key or 0] = marks.get(key or 0, False) or verdict == Verdict.AC
    took_part = select(Participation.contest_id).filter_by(team_id=audience.team_id or 0)
    archived = select(ContestProblem.contest_id).join(ArchiveEntry)
    both = set(db.session.scalars(took_part.where(Participation.contest_id.in_(archived))))
    for contest in (it for it in list_contests(audience) if it.key in both):
        for key, cell in own_cells(contest, audience).items():
            marks[key] = marks.get(key, False) or cell.solved
    return marks

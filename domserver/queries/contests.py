"""Contests and their languages."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, exists, func, select

from domserver import clock
from domserver.auth.audience import JURY, Audience
from domserver.errors import NotFoundError
from domserver.options import Options
from domserver.schedule import Schedule, State
from domserver.scoring.judgement_types import JudgementType, judgement_types
from domserver.storage.base import db
from domserver.storage.models.contests import Contest, ContestLanguage, schedule_of
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Mode, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.unfinished import unfinished_work
from judgehost.contract.languages import Language, all_languages
from judgehost.contract.problem import OUTPUT_LANGUAGE, File


@dataclass(frozen=True)
class ContestView:
    key: int
    id: str
    name: str
    formal_name: str
    schedule: Schedule
    options: Options
    imported_judgement_types: tuple[JudgementType, ...]
    has_own_starts: bool
    announced_phase: str
    countdown_pause: int | None = None
    problemset: File | None = None  # get it through `queries.problem_files.get_problemset`

    @property
    def state(self) -> State:
        return self.schedule.state(clock.now())

    @property
    def is_scored(self) -> bool:
        return self.options.scoring != "icpc"

    @cached_property
    def judgement_types(self) -> dict[str, JudgementType]:
        return judgement_types(self.options, self.imported_judgement_types)


@dataclass(frozen=True)
class LanguageView:
    id: str
    name: str
    definition: Language | None  # None: output files, or a language of an imported history
    toolchain: str | None
    libraries: tuple[str, ...]


def list_contests(audience: Audience, *conditions: ColumnElement[bool]) -> list[ContestView]:
    """Newest first. A private contest is there only for the jury and its own teams."""
    return _contests(audience, ~Contest.is_absent, *conditions)


def _contests(audience: Audience, *conditions: ColumnElement[bool]) -> list[ContestView]:
    takes_part = exists().where(
        Participation.contest_id == Contest.id, Participation.team_id == (audience.team_id or 0)
    )
    rows = db.session.execute(
        select(Contest.__table__, takes_part.label("takes_part"))
        .where(*conditions)
        .order_by(Contest.id.desc())
    )
    return [
        ContestView(
            key=row.id,
            id=row.external_id,
            name=row.name,
            formal_name=row.formal_name,
            schedule=schedule_of(row),
            options=row.options,
            imported_judgement_types=row.imported_judgement_types,
            has_own_starts=row.has_own_starts,
            announced_phase=row.announced_phase,
            countdown_pause=row.countdown_pause,
            problemset=row.problemset,
        )
        for row in rows
        if not row.options.private or audience.is_jury or row.takes_part
    ]


def get_contest(contest_id: str, audience: Audience) -> ContestView:
    if found := list_contests(audience, Contest.external_id == contest_id):
        return found[0]
    raise NotFoundError(f"There is no contest {contest_id!r}.")


def contest_with_key(key: int) -> ContestView:
    """Also one that is deleted, since the event log still speaks of it."""
    return _contests(JURY, Contest.id == key)[0]


def list_languages(contest: ContestView) -> list[LanguageView]:
    known = all_languages()
    places = {language: place for place, language in enumerate(known)}
    rows = db.session.execute(
        select(ContestLanguage.__table__)
        .filter_by(contest_id=contest.key)
        .order_by(ContestLanguage.id)
    )
    views = (
        LanguageView(
            id=row.external_id,
            name=row.name or language_name(row.external_id),
            definition=known.get(row.external_id),
            toolchain=row.toolchain,
            libraries=row.libraries or (),
        )
        for row in rows
    )
    return sorted(views, key=lambda view: places.get(view.id, len(places)))


def language_name(language: str) -> str:
    if language in all_languages():
        return all_languages()[language].name
    return "Output files" if language == OUTPUT_LANGUAGE else language


def count_submitted(contest: ContestView) -> int:
    """To its problems, in practice too. For the jury."""
    query = select(func.count(Submission.id)).filter_by(mode=Mode.SUBMIT).join(ContestProblem)
    return db.session.scalar(query.where(ContestProblem.contest_id == contest.key)) or 0


def what_blocks_finalizing(contest: ContestView) -> list[str]:
    """For the jury."""
    return unfinished_work(db.session, contest.key, contest.schedule, clock.now())

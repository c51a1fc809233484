"""Contests and their languages."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, func, select

from domserver import clock
from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.options import Options
from domserver.schedule import Schedule, State
from domserver.scoring.judgement_types import JudgementType, judgement_types
from domserver.storage.base import db
from domserver.storage.memory import remembered
from domserver.storage.models.contests import Contest, ContestLanguage, schedule_of
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.submissions import Mode, Submission
from domserver.storage.models.teams import Participation
from domserver.storage.unfinished import NOT_OVER, unfinished_work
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


def list_contests(audience: Audience) -> list[ContestView]:
    """Newest first. A private contest is there only for the jury and its own teams."""
    return [it for it in _present().values() if _is_there_for(it, audience)]


def get_contest(contest_id: str, audience: Audience) -> ContestView:
    if (found := _present().get(contest_id)) and _is_there_for(found, audience):
        return found
    raise NotFoundError(f"There is no contest {contest_id!r}.")


@remembered(EventKind.CONTEST, EventKind.STATE, EventKind.TEAM, EventKind.HISTORY)
def contest_with_key(key: int) -> ContestView:
    """Also one that is deleted, since the event log still speaks of it."""
    return _contests(Contest.id == key)[0]


@remembered(EventKind.CONTEST, EventKind.STATE, EventKind.TEAM, EventKind.HISTORY)
def _present() -> dict[str, ContestView]:
    return {it.id: it for it in _contests(~Contest.is_absent)}


def _contests(condition: ColumnElement[bool]) -> list[ContestView]:
    rows = db.session.execute(
        select(Contest.__table__).where(condition).order_by(Contest.id.desc())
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
    ]


def _is_there_for(contest: ContestView, audience: Audience) -> bool:
    is_open = not contest.options.private or audience.is_jury
    return is_open or _takes_part(contest.key, audience.team_id or 0)


@remembered(EventKind.TEAM)
def _takes_part(contest_key: int, team_key: int) -> bool:
    found = select(Participation.id).filter_by(contest_id=contest_key, team_id=team_key)
    return db.session.scalar(found) is not None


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
    """For the jury. While the contest runs, its pages are spared a look at every submission."""
    if not contest.state.ended:
        return [NOT_OVER]
    return unfinished_work(db.session, contest.key, contest.schedule, clock.now())

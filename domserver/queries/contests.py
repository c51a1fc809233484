"""Contests and their languages. All of this is public."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from domserver import clock
from domserver.errors import NotFoundError
from domserver.schedule import Schedule, State
from domserver.storage.models import Contest, ContestLanguage, db
from judgehost.contract.languages import Language, all_languages


@dataclass(frozen=True)
class ContestView:
    key: int
    id: str
    name: str
    formal_name: str
    schedule: Schedule
    penalty_minutes: int
    announced_phase: str

    @property
    def state(self) -> State:
        return self.schedule.state(clock.now())


@dataclass(frozen=True)
class LanguageView:
    definition: Language
    toolchain: str | None


def list_contests(*conditions: ColumnElement[bool]) -> list[ContestView]:
    rows = db.session.execute(
        select(Contest.__table__).where(*conditions).order_by(Contest.id.desc())
    )
    return [
        ContestView(
            key=row.id,
            id=row.external_id,
            name=row.name,
            formal_name=row.formal_name,
            schedule=Schedule(row.start, row.duration, row.freeze_duration, row.thaw),
            penalty_minutes=row.penalty_minutes,
            announced_phase=row.announced_phase,
        )
        for row in rows
    ]


def get_contest(contest_id: str) -> ContestView:
    if found := list_contests(Contest.external_id == contest_id):
        return found[0]
    raise NotFoundError(f"There is no contest {contest_id!r}.")


def contest_with_key(key: int) -> ContestView:
    return list_contests(Contest.id == key)[0]


def list_languages(contest: ContestView) -> list[LanguageView]:
    columns = select(ContestLanguage.external_id, ContestLanguage.toolchain)
    toolchains = dict(db.session.execute(columns.filter_by(contest_id=contest.key)).all())
    return [
        LanguageView(language, toolchains[language.id])
        for language in all_languages().values()
        if language.id in toolchains
    ]

"""An exported contest's adjustments, and any past contest's clarifications."""

from sqlalchemy import insert, select

from domserver.actions import action
from domserver.actions.importing.rows import ContestImport, assign
from domserver.formats.archive import Adjustments
from domserver.formats.past_clarifications import PastClarification
from domserver.storage.base import db
from domserver.storage.models.awards import GivenAward
from domserver.storage.models.clarifications import Clarification
from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction

_BATCH = 500


def restore_adjustments(target: ContestImport, adjustments: Adjustments) -> None:
    """For a contest that is new here. `reschedule` must follow."""
    contest, session = target.contest, target.tx.session
    assign(contest, outages=adjustments.outages, held_freeze=adjustments.held_freeze)
    for name, problem in target.rows(ContestProblem).items():
        if own := adjustments.problems.get(name):
            assign(problem, voided=own.voided, paused=own.paused, holds_verdicts=own.holds_verdicts)
    for name, language in target.rows(ContestLanguage).items():
        if chosen := adjustments.languages.get(name):
            assign(language, toolchain=chosen.toolchain, libraries=chosen.libraries)
    with_windows = select(Participation).filter_by(contest_id=contest.id)
    for team in session.scalars(with_windows.where(Participation.window.is_not(None))):
        team.freezes = adjustments.team_freezes.get(team.external_id)
    for award in adjustments.awards:
        said = {"citation": award.citation, "team_ids": award.team_ids}
        target.tx.insert_if_new(GivenAward, contest_id=contest.id, external_id=award.id, **said)


def missing_clarifications(
    contest_id: str, given: list[PastClarification]
) -> list[PastClarification]:
    query = select(Clarification.external_id).join(Contest).where(Contest.external_id == contest_id)
    stored = set(db.session.scalars(query)) if given else set()
    return [it for it in given if it.id not in stored]


def store_clarifications(contest_id: int, missing: list[PastClarification]) -> None:
    for first in range(0, len(missing), _BATCH):
        _store(contest_id, missing[first : first + _BATCH])


@action
def _store(tx: Transaction, contest_id: int, batch: list[PastClarification]) -> None:
    def keys(
        model: type[Participation | ContestProblem], names: set[str | None]
    ) -> dict[str | None, int]:
        query = select(model.external_id, model.id).filter_by(contest_id=contest_id)
        return dict(tx.session.execute(query.where(model.external_id.in_(names - {None}))).all())

    teams = keys(Participation, {team for it in batch for team in (it.sender, it.recipient)})
    problems = keys(ContestProblem, {it.problem for it in batch})
    same = ("reply_to", "category", "text", "time", "author", "is_open")
    rows = [
        {name: getattr(it, name) for name in same}
        | {
            "contest_id": contest_id,
            "external_id": it.id,
            "sender_id": it.sender and teams[it.sender],
            "recipient_id": it.recipient and teams[it.recipient],
            "contest_problem_id": it.problem and problems[it.problem],
        }
        for it in batch
    ]
    tx.session.connection().execute(insert(Clarification), rows)
    for it in batch:
        tx.log(EventKind.CLARIFICATION, it.id, contest_id)

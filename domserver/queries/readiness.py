"""What only the readiness check asks."""

from sqlalchemy import func, select

from domserver.queries.contests import ContestView
from domserver.storage.base import db
from domserver.storage.models.accounts import Account, Role
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.teams import Participation


def has_role(role: Role) -> bool:
    return db.session.scalar(select(Account.id).filter_by(team_id=None, role=role)) is not None


def staff_without_password() -> list[str]:
    query = select(Account.username).filter_by(team_id=None, password_hash=None)
    return list(db.session.scalars(query.where(Account.role != Role.TEAM).order_by(Account.login)))


def teams_by_address(contest: ContestView) -> dict[str, int]:
    """How many of the contest's teams have each address."""
    rows = db.session.execute(
        select(Account.address, func.count(Account.team_id.distinct()))
        .join(Participation, Participation.team_id == Account.team_id)
        .where(Participation.contest_id == contest.key)
        .group_by(Account.address)
    )
    return {address: count for address, count in rows if address}


def halted_problems(contest: ContestView) -> dict[int, str]:
    """Why each is not being judged."""
    rows = db.session.execute(
        select(ContestProblem.id, ContestProblem.paused, ProblemVersion.held_because)
        .join(ProblemVersion, ContestProblem.version)
        .where(ContestProblem.contest_id == contest.key)
    )
    return {key: held or "it is paused." for key, paused, held in rows if paused or held}


def counts_instructions(contest: ContestView) -> bool:
    query = select(ContestProblem.id).filter_by(contest_id=contest.key)
    query = query.join(ProblemVersion, ContestProblem.version)
    return db.session.scalar(query.where(ProblemVersion.counts_instructions)) is not None

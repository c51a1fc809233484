"""Whom a query answers, or an action acts for."""

from dataclasses import dataclass

from domserver.storage.models.accounts import Account, Role


@dataclass(frozen=True)
class Audience:
    role: Role | None = None
    account_id: int | None = None
    team_id: int | None = None
    username: str = ""

    @classmethod
    def of(cls, account: Account | None) -> "Audience":
        if account is None:
            return PUBLIC
        return cls(account.role, account.id, account.team_id, account.username)

    @property
    def is_jury(self) -> bool:
        """Whether it sees what the jury sees. Routes decide who may act."""
        return self.role in (Role.JURY, Role.ADMIN, Role.READER)

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN


PUBLIC = Audience()
JURY = Audience(Role.JURY)

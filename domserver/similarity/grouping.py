"""Joins pairs into clusters."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)


def clusters(links: Sequence[tuple[Member, Member]]) -> list[list[int]]:
    """The numbers of the links that hang together, in the order of each cluster's first."""
    groups: Groups[Member] = Groups()
    for link in links:
        groups.join(*link)
    found = defaultdict(list)
    for number, (one, _) in enumerate(links):
        found[groups.leader(one)].append(number)
    return list(found.values())


class Groups(dict[Member, Member]):
    def leader(self, member: Member) -> Member:
        while (above := self.get(member, member)) != member:
            self[member] = member = self.get(above, above)
        return member

    def join(self, one: Member, other: Member) -> bool:
        """Whether they were apart."""
        one, other = self.leader(one), self.leader(other)
        self[other] = one
        return one != other

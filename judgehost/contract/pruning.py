"""Which tests the failures so far have made pointless."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from judgehost.contract.group_scores import counted_tests
from judgehost.contract.problem import Group, Problem


@dataclass(eq=False)
class _Node:
    """A group. Each time is the position of the test whose failure brought the fact about."""

    group: Group
    place: "_Place | None"
    feeds_grader: bool  # a custom grader sees which verdict it has, so no shortcut is safe
    dependants: list["_Node"] = field(default_factory=list)
    failed_at: float = math.inf  # a test in it, or a group it requires, has failed
    rejected_at: float = math.inf
    stop: tuple[float, float] = (math.inf, math.inf)  # the first rejected member, and when


_Place = tuple[_Node, int]  # a group, and a member's index in it


class Pruning:
    """Tests are known by their position in test order. A failure spares only later ones."""

    def __init__(self, problem: Problem) -> None:
        counted = {test.name for test in counted_tests(problem)}
        self._counts = [test.name in counted for test in problem.tests]
        self._first_failure = math.inf
        self._nodes: dict[str, _Node] = {}
        places: dict[str, list[_Place]] = defaultdict(list)
        if problem.scoring:
            self._add(problem.scoring.root, None, places)
        self._places = [places[test.name] for test in problem.tests]
        for node in self._nodes.values():
            for name in node.group.requires:
                self._nodes[name].dependants.append(node)

    def _add(self, group: Group, place: _Place | None, places: dict[str, list[_Place]]) -> None:
        feeds_grader = group.aggregation == "custom" or bool(place and place[0].feeds_grader)
        node = self._nodes[group.name] = _Node(group, place, feeds_grader)
        for index, member in enumerate(group.members):
            if isinstance(member, Group):
                self._add(member, (node, index), places)
            else:
                places[member].append((node, index))

    def fail(self, position: int) -> None:
        if self._counts[position]:
            self._first_failure = min(self._first_failure, position)
        for place in self._places[position]:
            _reject_member(place, position)
            _fail(_lineage(place), position)

    def needs(self, position: int) -> bool:
        if self._counts[position] and position <= self._first_failure:
            return True
        return any(_matters(place, position) for place in self._places[position])


def _lineage(place: _Place | None) -> list[_Place]:
    places = []
    while place:
        places.append(place)
        place = place[0].place
    return places


def _fail(places: list[_Place], time: int) -> None:
    waiting = [node for node, _ in places]
    while waiting:
        node = waiting.pop()
        if time < node.failed_at:
            node.failed_at = time
            waiting += node.dependants
            for dependant in node.dependants:
                _reject(dependant, time)


def _reject_member(place: _Place, time: int) -> None:
    node, index = place
    if node.group.stops_at_rejection:
        node.stop = min(node.stop, (index, time))
    if node.group.accepts == "all" and not (node.feeds_grader or node.group.keeps_score):
        _reject(node, time)


def _reject(node: _Node, time: int) -> None:
    node.rejected_at = min(node.rejected_at, time)
    if node.place and not node.group.ignored:
        _reject_member(node.place, time)


def _matters(place: _Place, now: int) -> bool:
    lineage = _lineage(place)
    if any(node.dependants and now <= node.failed_at for node, _ in lineage):
        return True
    return not any(
        node.group.ignored
        or node.rejected_at < now
        or (node.stop[0] < index and node.stop[1] < now)
        for node, index in lineage
    )

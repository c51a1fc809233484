"""The points and groups of a Polygon test set."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from xml.etree.ElementTree import Element

from judgehost.contract import values
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Group, Scoring, TestCase
from judgehost.contract.readers.polygon_xml import FILE, fields_of

_UNGROUPED = "ungrouped"
_MAX_GROUPS = 200  # so that no chain of dependencies is too deep to follow


def read_scoring(
    files: PackageFiles, testset: Element, tests: Sequence[TestCase]
) -> Scoring | None:
    declared = {group.get("name", ""): group for group in testset.iterfind("groups/group")}
    members: dict[str, list[TestCase]] = defaultdict(list)
    for element, test in zip(testset.iterfind("tests/test"), tests, strict=True):
        members[element.get("group") or _UNGROUPED].append(test)
    groups = [_group(files, name, declared.get(name), inside) for name, inside in members.items()]
    if not any(test.points for test in tests) and not any(it.max_score for it in groups):
        return None
    for missing in {name for group in groups for name in group.requires} - members.keys():
        files.faults.add(FILE, f"a group depends on {missing!r}, which has no tests")
    if len(groups) > _MAX_GROUPS:
        files.faults.add(FILE, f"has more than {_MAX_GROUPS} groups")
    try:
        TopologicalSorter({group.name: group.requires for group in groups}).prepare()
    except CycleError as error:
        files.faults.add(FILE, f"groups depend on each other: {', '.join(error.args[1])}")
    root = Group(name="", members=tuple(groups), accepts="always")
    return Scoring(root=root, validator_scores="bounded")


def _group(
    files: PackageFiles, name: str, element: Element | None, tests: Sequence[TestCase]
) -> Group:
    element = Element("group") if element is None else element
    fields = fields_of(files, element)
    policy = fields.get("points_policy", values.one_of("complete-group", "each-test"))
    points = fields.get("points", values.points)
    is_complete = policy == "complete-group"
    # A group's own points count only where its tests have none.
    own = points if points and not any(test.points for test in tests) else None
    return Group(
        name=name,
        members=tuple(test.name for test in tests),
        aggregation="min" if own and is_complete else "sum",
        accepts="all" if is_complete else "always",
        accept_score=None if own else Decimal(0),
        max_score=own,
        requires=tuple(it.get("group", "") for it in element.iterfind("dependencies/dependency")),
    )

"""A CMS task's number of tests and its score type, from task.yaml or gen/GEN."""

import re
from decimal import Decimal
from typing import Any

from judgehost.contract import values
from judgehost.contract.archives import MAX_FILES
from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Aggregation, Group

_GEN = "gen/GEN"
_count = values.whole_number(1, MAX_FILES // 2)
_Subtask = tuple[Decimal, list[int]]  # points, and the tests by number


def test_name(number: int) -> str:
    return f"secret/{number:03}"


def read_groups(files: PackageFiles, config: Fields) -> tuple[int, Group]:
    """The number of tests, and the root group."""
    count = config.get("n_input", _count)
    total = config.get("total_value", values.points)
    if config.has("score_type") or config.has("score_type_parameters"):
        return count or 0, _stated(config, count)
    subtasks: list[_Subtask] = []
    if _GEN in files:
        listed, subtasks = _read_gen(files)
        if count not in (None, listed):
            config.fault("n_input", f"is {count}, but {_GEN} lists {listed} tests")
        count = listed
    if not count:
        config.fault("n_input", f"is missing, and no {_GEN} lists tests")
    if subtasks:
        return count or 0, _grouped(subtasks, "min")
    return count or 0, _summed(count or 0, Decimal(100) if total is None else total)


def _stated(config: Fields, count: int | None) -> Group:
    if not config.has("n_input"):
        config.fault("n_input", "is needed with score_type")
    kind = config.require("score_type", values.one_of("Sum", "GroupMin", "GroupMul"))
    key, tests = "score_type_parameters", count or 0
    if kind == "Sum":
        return _summed(tests, (config.require(key, values.points) or Decimal(0)) * tests)
    subtasks = config.require(key, lambda value: _subtasks(value, tests) if kind and count else [])
    return _grouped(subtasks or [], "product" if kind == "GroupMul" else "min")


def _summed(count: int, total: Decimal) -> Group:
    tests = tuple(map(test_name, range(count)))
    return Group(name="", members=tests, accepts="always", max_score=total)


def _grouped(subtasks: list[_Subtask], aggregation: Aggregation) -> Group:
    groups = (
        Group(
            name=f"subtask{number}",
            members=tuple(map(test_name, tests)),
            aggregation=aggregation,
            max_score=points,
        )
        for number, (points, tests) in enumerate(subtasks, 1)
    )
    return Group(name="", members=tuple(groups), accepts="always")


def _subtasks(value: Any, count: int) -> list[_Subtask]:
    """Each is points with a number of tests, a pattern of their code names, or a list of those."""
    if not value or not isinstance(value, list):
        raise ValueError("expected a list of [points, tests]")
    numbers = {f"{number:03}": number for number in range(count)}
    in_order, subtasks, taken = sorted(numbers), [], 0
    for entry in value:
        if not isinstance(entry, list) or len(entry) != 2:
            raise ValueError(f"expected [points, tests], not {entry!r}")
        points, tests = entry
        if isinstance(tests, list):
            names = [values.text(name).zfill(3) for name in tests]
        elif re.fullmatch(r"[1-9][0-9]*", values.text(tests)):
            names = in_order[taken : (taken := taken + _count(tests))]
        else:
            names = list(filter(_pattern(tests).match, in_order))
        if not names or taken > count or not all(name in numbers for name in names):
            raise ValueError(f"{tests!r} does not name tests among the {count} there are")
        subtasks.append((values.points(points), [numbers[name] for name in names]))
    return subtasks


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None


def _read_gen(files: PackageFiles) -> tuple[int, list[_Subtask]]:
    count = 0
    subtasks: list[_Subtask] = []
    for number, line in enumerate((files.text(_GEN) or "").splitlines(), 1):
        command, _, comment = (part.strip() for part in line.partition("#"))
        if command and comment.startswith(("ST:", "COPY:")):
            files.faults.add(_GEN, f"line {number}: has both a test and a command")
        elif comment.startswith("ST:"):
            fields = Fields({"st": comment[3:]}, files.faults, _GEN, f"line {number}: ")
            subtasks.append((fields.require("st", values.points) or Decimal(0), []))
        elif command or comment.startswith("COPY:"):
            if subtasks:
                subtasks[-1][1].append(count)
            count += 1
    sizes = [len(tests) for _, tests in subtasks]
    if subtasks and (sum(sizes) < count or not all(sizes)):
        files.faults.add(_GEN, "every test needs a subtask, and every subtask a test")
    if count > MAX_FILES:
        files.faults.add(_GEN, f"lists more than {MAX_FILES:,} tests")
        return 0, []
    return count, subtasks

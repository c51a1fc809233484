"""Scores in the 2025-09 format, and under the names that its drafts had."""

from decimal import Decimal
from typing import Any, Literal

from judgehost.contract import values
from judgehost.contract.problem import Group, Scoring
from judgehost.contract.readers.icpc_data import Folder
from judgehost.contract.readers.icpc_kind import Kind

_Mode = Literal["pass-fail", "sum", "min"]
_MODES: tuple[_Mode, ...] = ("pass-fail", "sum", "min")
_UNBOUNDED = Decimal("inf")
_KEYS = ("max_score", "score_aggregation", "require_pass", "scoring")


def refuse_scores(folder: Folder, reason: str) -> None:
    for key in _KEYS:
        if folder.config.get(key, bool):
            folder.config.fault(key, reason)


def refuse_scores_within(folder: Folder, reason: str) -> None:
    refuse_scores(folder, reason)
    for inner in folder.folders():
        refuse_scores_within(inner, reason)


def read_scoring(kind: Kind, root: Folder) -> Scoring:
    refuse_scores(root, "belongs in data/secret/ or one of its groups")
    finished: dict[str, Group] = {}
    members = []
    for folder in root.folders():
        if folder.name == "sample":
            refuse_scores_within(folder, "samples score nothing")
            tests = tuple(test.name for test in folder.tests())
            finished["sample"] = Group(
                name="sample", members=tests, aggregation="pass-fail", ignored=True
            )
            members.append(finished["sample"])
        else:
            members.append(_group(folder, None, finished, bool(kind.validators)))
    return Scoring(
        root=Group(name="", members=tuple(members), accepts="always"),
        validator_scores="bounded" if kind.validators else "none",
    )


def _maximum(value: Any) -> Decimal:
    return _UNBOUNDED if value == "unbounded" else values.points(value)


def _group(
    folder: Folder,
    parent: tuple[_Mode, Decimal] | None,
    finished: dict[str, Group],
    has_validator: bool,
) -> Group:
    config, draft = folder.config, folder.config.nested("scoring")
    parse_mode = values.one_of(*_MODES)
    modes = config.get("score_aggregation", parse_mode), draft.get("aggregation", parse_mode)
    mode: _Mode = modes[0] or modes[1] or ("pass-fail" if parent else "sum")
    maxima = config.get("max_score", _maximum), draft.get("score", _maximum, "max_score")
    maximum = next((it for it in maxima if it is not None), _UNBOUNDED if parent else Decimal(100))
    requires = config.get("require_pass", values.words) or draft.get("require_pass", values.words)
    draft.refuse_unread()
    for name in requires or ():
        if name not in finished or finished[name].aggregation != "pass-fail":
            config.fault("require_pass", f"{name} is not sample or an earlier pass-fail group")
    if parent and parent[0] == "pass-fail" and mode != "pass-fail":
        config.fault("score_aggregation", "must be pass-fail, as that of the group above is")
    known = tuple(name for name in requires or () if name in finished)

    groups = [inner for inner in folder.folders() if _holds_groups(inner)]
    if groups and len(groups) < len(folder.members):
        config.fault("score_aggregation", "a group holds tests or groups, but this has both")
    inner_groups = [_group(inner, (mode, maximum), finished, has_validator) for inner in groups]
    is_bounded = maximum.is_finite()
    if not is_bounded and parent and parent[1].is_finite() and parent[0] != "pass-fail":
        config.fault("max_score", "is needed, since the group above is bounded")
    elif not is_bounded and mode == "pass-fail" and not (parent and parent[0] == "pass-fail"):
        config.fault("max_score", "is needed in a pass-fail group")
    elif not is_bounded and mode != "pass-fail" and not (groups or has_validator):
        config.fault("max_score", "is needed, since no validator gives scores")
    if mode == "sum" and (total := sum(it.max_score or 0 for it in inner_groups)) > maximum:
        config.fault("max_score", f"is {maximum}, but its groups add up to {total}")
    finished[folder.name] = Group(
        name=folder.name,
        members=tuple(inner_groups) or tuple(test.name for test in folder.tests()),
        aggregation=mode,
        # One rejected member makes a minimum 0, which spares the other tests.
        accepts="always" if mode == "sum" else "all",
        max_score=maximum if is_bounded else None,
        requires=known,
    )
    return finished[folder.name]


def _holds_groups(folder: Folder) -> bool:
    return folder.has_config or any(map(_holds_groups, folder.folders()))

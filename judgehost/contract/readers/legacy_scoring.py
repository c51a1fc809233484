"""Scores in the legacy format: every folder is a group, and inherits testdata.yaml."""

import dataclasses
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal

from msgspec.structs import replace

from judgehost.contract import values
from judgehost.contract.problem import Aggregation, Group, Program, Scoring, ValidatorScores
from judgehost.contract.readers.icpc_data import Folder
from judgehost.contract.readers.icpc_kind import Kind
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.readers.shared import judging_program

_SCORE_MODES: tuple[Aggregation, ...] = ("sum", "avg", "min", "max")
_VERDICT_MODES = ("worst_error", "no_errors", "first_error", "always_accept")
_LENIENT_FLAGS = ("always_accept", "accept_if_any_accepted", "ignore_sample")
_score = values.decimal(-values.MAX_SCORE, values.MAX_SCORE)


def _range(value: Any) -> tuple[Decimal | None, Decimal | None]:
    if len(ends := values.words(value)) != 2:
        raise ValueError(f"expected two numbers, not {value!r}")
    low = None if ends[0].lower() == "-inf" else _score(ends[0])
    high = None if ends[1].lower() in ("inf", "+inf") else _score(ends[1])
    if low is not None and high is not None and low > high:
        raise ValueError(f"expected the lower end first, not {value!r}")
    return low, high


# Each key's parser and default.
_KEYS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    "on_reject": (values.one_of("break", "continue"), "break"),
    "grading": (values.one_of("default", "custom"), "default"),
    "grader_flags": (values.words, ()),
    "accept_score": (_score, Decimal(1)),
    "reject_score": (_score, Decimal(0)),
    "range": (_range, (None, None)),
}


def has_legacy_keys(folder: Folder) -> bool:
    """Early drafts of 2023-07 still scored this way."""
    return any(map(folder.config.has, _KEYS)) or any(map(has_legacy_keys, folder.folders()))


def refuse_graders(folder: Folder) -> None:
    """In a pass-fail problem, every test must be accepted."""
    settings = _settings(folder, {})
    if settings["grading"] == "custom":
        folder.config.fault("grading", "custom graders need `type: scoring`")
    for flag in settings["grader_flags"]:
        if flag in _LENIENT_FLAGS:
            folder.config.fault("grader_flags", f"{flag} needs `type: scoring`")
    for inner in folder.folders():
        refuse_graders(inner)


def read_legacy_scoring(source: Source, kind: Kind, root: Folder, as_domjudge: bool) -> Scoring:
    grading = source.config.nested("grading")
    if grading.get("objective", values.one_of("max", "min")) == "min":
        grading.fault("objective", "min is not supported: a higher score always ranks better")
    grading.refuse_unread(["show_test_data_groups"])
    tree = _domjudge_group(root, bool(kind.validators)) if as_domjudge else _group(root, {})
    scores: ValidatorScores = "optional" if as_domjudge and kind.validators else "none"
    is_custom = any(group.aggregation == "custom" for group in tree.walk())
    return Scoring(
        root=tree,
        validator_scores="required" if "score" in kind else scores,
        grader=_grader(source) if is_custom else None,
    )


def _grader(source: Source) -> Program | None:
    names = source.files.children_of("graders")
    if len(names) != 1:
        source.faults.add("graders", f"`grading: custom` needs one grader here, not {len(names)}")
        return None
    path = f"graders/{names[0]}"
    return judging_program(source.files, path, source.files_at(path))


def _settings(folder: Folder, inherited: dict[str, Any]) -> dict[str, Any]:
    settings = {}
    for key, (parse, default) in _KEYS.items():
        own = folder.config.get(key, parse)
        fallback = default if folder.config.is_blank(key) else inherited.get(key, default)
        settings[key] = fallback if own is None else own
    return settings


def _group(folder: Folder, inherited: dict[str, Any], ignored: bool = False) -> Group:
    settings = _settings(folder, inherited)
    is_custom = settings["grading"] == "custom"
    flags = () if is_custom else settings["grader_flags"]
    for flag in flags:
        if flag not in (*_SCORE_MODES, *_VERDICT_MODES, *_LENIENT_FLAGS):
            folder.config.fault("grader_flags", f"the default grader has no flag {flag!r}")
    if folder.name and folder.config.has("grader_flags") and "ignore_sample" in flags:
        folder.config.fault("grader_flags", "ignore_sample belongs in data/testdata.yaml")
    # Of several modes, the last one holds.
    modes = [mode for flag in flags for mode in _SCORE_MODES if mode == flag]
    verdict_mode = next((flag for flag in reversed(flags) if flag in _VERDICT_MODES), None)
    accepts: Literal["all", "any"] = "any" if "accept_if_any_accepted" in flags else "all"
    skipped = "sample" if "ignore_sample" in flags else None
    return Group(
        name=folder.name,
        members=tuple(
            _group(it, settings, it.name == skipped) if isinstance(it, Folder) else it.name
            for it in folder.members
        ),
        aggregation="custom" if is_custom else modes[-1] if modes else "sum",
        accepts="always" if verdict_mode == "always_accept" else accepts,
        stops_at_rejection=settings["on_reject"] == "break",
        worst_error=verdict_mode != "first_error",
        accept_score=settings["accept_score"],
        reject_score=settings["reject_score"],
        min_score=settings["range"][0],
        max_score=settings["range"][1],
        ignored=ignored,
        grader_args=settings["grader_flags"] if is_custom else (),
    )


def _domjudge_group(folder: Folder, has_validator: bool) -> Group:
    """DOMjudge inherits nothing, gives accept_score once a group, and adds up rejected groups."""
    group = replace(
        _group(dataclasses.replace(folder, members=[]), {}), ignored=folder.name == "sample"
    )
    members = tuple(
        _domjudge_group(it, has_validator) if isinstance(it, Folder) else it.name
        for it in folder.members
    )
    if folder.folders() or (has_validator and not folder.config.has("accept_score")):
        return replace(group, members=members, keeps_score=True, accept_score=Decimal(0))
    points = group.accept_score if folder.config.has("accept_score") else Decimal(0)
    return replace(
        group, members=members, aggregation="pass-fail", min_score=None, max_score=points
    )

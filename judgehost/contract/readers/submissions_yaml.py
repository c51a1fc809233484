"""submissions/submissions.yaml: expectations for the solutions that its globs match."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from judgehost.contract import values
from judgehost.contract.checks import Expectation
from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Problem
from judgehost.contract.readers.shared import ACCEPTED, CRASHED, SLOW, WRONG
from judgehost.contract.verdicts import Verdict

FILE = "submissions/submissions.yaml"
_CODES = {"AC": ACCEPTED, "WA": WRONG, "TLE": SLOW, "RTE": CRASHED}
_GLOB_PARTS = {"*": "[^/]*", "{": "(?:", ",": "|", "}": ")", " ": ""}
_MAX_STARS = 6  # each one multiplies the time that a match may take


@dataclass(frozen=True)
class Rule:
    glob: str
    pattern: re.Pattern[str]
    language: str | None
    entry_point: str | None
    expectations: tuple[Expectation, ...]


def read_rules(
    files: PackageFiles, problem: Problem, defaults: dict[str, Expectation]
) -> list[Rule]:
    """A rule whose glob is a key of `defaults` takes over what it does not set itself."""
    document = Fields({"globs": files.document(FILE)}, files.faults, FILE)
    rules = []
    for glob, content in (document.get("globs", values.mapping) or {}).items():
        entries = content if isinstance(content, dict) else {}
        scoped = {key: it for key, it in entries.items() if re.match(r"sample|secret|[*{]", key)}
        own = {key: it for key, it in entries.items() if key not in scoped} if scoped else content
        fields = Fields(own, files.faults, FILE, f"{glob}: ")
        language, entry = fields.get("language", values.text), fields.get("entrypoint", values.text)
        source = f"submissions.yaml, {glob}"
        try:
            expectations = [*_expectations(fields, source, problem, None, defaults.get(glob))]
            for scope, inner in scoped.items():
                keys = Fields(inner, files.faults, FILE, f"{glob}: {scope}: ")
                expectations += _expectations(keys, f"{source}, {scope}", problem, scope, None)
            rules.append(Rule(glob, _pattern(glob), language, entry, tuple(expectations)))
        except ValueError as error:
            files.faults.add(FILE, f"{glob}: {error}")
    return rules


def _pattern(glob: str, or_within: bool = True) -> re.Pattern[str]:
    if "**" in glob or "[" in glob or glob.count("*") > _MAX_STARS:
        raise ValueError(f"a glob may have braces and {_MAX_STARS} stars, but no ** or []")
    depth, parts = 0, []
    for character in glob.rstrip("/"):
        depth += character == "{"
        is_special = character == "*" or (depth and character in _GLOB_PARTS)
        parts.append(_GLOB_PARTS[character] if is_special else re.escape(character))
        depth -= bool(depth) and character == "}"
    if depth:
        raise ValueError("a brace is not closed")
    return re.compile("".join(parts) + ("(?:/.*)?" if or_within else ""))


def _expectations(
    fields: Fields, source: str, problem: Problem, scope: str | None, default: Expectation | None
) -> Iterator[Expectation]:
    permitted = fields.get("permitted", _verdicts) or (default.permitted if default else None)
    required = fields.get("required", _verdicts) or (default.required if default else None)
    use = fields.get("use_for_time_limit", values.one_of("true", "false", "lower", "upper"))
    if use == "lower":
        permitted = tuple(it for it in permitted or ACCEPTED + WRONG + CRASHED if it not in SLOW)
    required = SLOW if use == "upper" else required
    score, message = fields.get("score", _score_range), fields.get("message", values.verbatim)
    fields.refuse_unread(("authors", "model_solution"))
    tests = _matching(scope, [test.name for test in problem.tests]) if scope else None
    if tests == ():
        fields.note("tests", "none match, so nothing is checked")
    elif permitted or required or message or default:
        yield Expectation(
            source=source,
            tests=tests,
            permitted=permitted,
            required=required,
            message=message,
            must_fit=use != "false" and permitted is not None and Verdict.TLE not in permitted,
            must_exceed=use != "false" and required == SLOW,
            verdicts=default.verdicts if default else None,
            partial=bool(default and default.partial),
        )
    if score:
        names = [group.name for group in problem.scoring.root.walk()] if problem.scoring else []
        groups = _matching(scope, [it for it in names if it], False) if scope else names[:1]
        if not groups:
            fields.fault("score", "needs a scoring problem, or one of its groups")
        yield from (Expectation(source=source, group=name, score=score) for name in groups)


def _matching(glob: str, names: Sequence[str], or_within: bool = True) -> tuple[str, ...]:
    return tuple(filter(_pattern(glob, or_within).fullmatch, names))


def _verdicts(value: Any) -> tuple[Verdict, ...]:
    codes = dict.fromkeys(map(values.one_of(*_CODES), values.words(value)))
    return tuple(verdict for code in codes for verdict in _CODES[code])


def _score_range(value: Any) -> tuple[Decimal, Decimal]:
    ends = [values.points(word) for word in values.words(value)]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise ValueError(f"expected a number, or the two ends of a range, not {value!r}")
    return ends[0], ends[-1]

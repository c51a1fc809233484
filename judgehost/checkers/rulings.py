"""How validators answer in the ICPC, testlib and CMS conventions."""

import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from types import MappingProxyType
from typing import NamedTuple

from judgehost.checkers.jury import Reply, excerpt
from judgehost.contract.messages import Difference
from judgehost.contract.problem import Convention, Problem
from judgehost.contract.validator_flags import NUMBER
from judgehost.contract.verdicts import Verdict
from judgehost.sandbox.capture import describe_status

ICPC_ACCEPTS, ICPC_REJECTS = 42, 43
NEXT_INPUT = "nextpass.in"

_SCORE_FILES = ("score.txt", "score_multiplier.txt")
_TESTLIB_REJECTS = (1, 2, 4, 8)
_TESTLIB_POINTS = 7
_CMS_TEXTS = {
    "translate:success": "The output is correct.",
    "translate:wrong": "The output is not correct.",
    "translate:partial": "The output is partly correct.",
}


class Ruling(NamedTuple):
    """What is said of an output: AC or WA."""

    verdict: Verdict
    message: str = ""
    score: Decimal | None = None
    fraction: Decimal | None = None
    feedback: Mapping[str, bytes] = MappingProxyType({})  # an ICPC validator's, for the next pass
    difference: Difference | None = None


def read_ruling(convention: Convention, reply: Reply, problem: Problem) -> Ruling:
    """Raises JuryError if the reply is none that the convention knows."""
    return {"icpc": _icpc, "testlib": _testlib, "cms": _cms}[convention](reply, problem)


def _icpc(reply: Reply, problem: Problem) -> Ruling:
    if reply.status not in (ICPC_ACCEPTS, ICPC_REJECTS):
        raise reply.error(f"{describe_status(reply.status)}, not {ICPC_ACCEPTS} or {ICPC_REJECTS}")
    wants_pass = NEXT_INPUT in reply.feedback
    scores = [reply.feedback.get(name) if problem.scoring else None for name in _SCORE_FILES]
    if reply.status == ICPC_REJECTS:
        if wants_pass:
            raise reply.error(f"rejected the output, but wrote {NEXT_INPUT}")
        # Only the newer format forbids this.
        if problem.scoring and problem.scoring.validator_scores == "bounded" and any(scores):
            raise reply.error("rejected the output, but gave it a score")
        return Ruling(Verdict.WA, reply.written or reply.printed)
    score, fraction = (None if it is None or wants_pass else _number(reply, it) for it in scores)
    return Ruling(Verdict.AC, reply.written, score, fraction, reply.feedback)


def _testlib(reply: Reply, problem: Problem) -> Ruling:
    if reply.status == 0:
        return Ruling(Verdict.AC)
    if reply.status in _TESTLIB_REJECTS:
        return Ruling(Verdict.WA, reply.printed)
    if reply.status != _TESTLIB_POINTS:
        raise reply.error(describe_status(reply.status))
    found = re.search(rb"(?m)^points (\S+)", reply.stderr)
    points = _number(reply, found[1] if found else b"")
    if points == 0 or not problem.scoring:
        return Ruling(Verdict.WA, reply.printed)
    return Ruling(Verdict.AC, reply.printed, score=points)


def _cms(reply: Reply, _: Problem) -> Ruling:
    if reply.status != 0:
        raise reply.error(describe_status(reply.status))
    outcome = _number(reply, reply.stdout.partition(b"\n")[0])
    text = excerpt(reply.stderr.partition(b"\n")[0]).strip()
    message = _CMS_TEXTS.get(text, text)
    if outcome <= 0:
        return Ruling(Verdict.WA, message)
    return Ruling(Verdict.AC, message, fraction=outcome)


def _number(reply: Reply, text: bytes) -> Decimal:
    text = text.strip()
    try:
        if len(text) < 1000 and NUMBER.fullmatch(text):
            return Decimal(text.decode())
    except InvalidOperation:  # an exponent beyond all bounds
        pass
    raise reply.error(f"gave {excerpt(text[:40])!r} in place of a number")

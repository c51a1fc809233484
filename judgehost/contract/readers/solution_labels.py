"""What a jury solution's folder, or a DOMjudge tag in its source, says it should do."""

import re

from msgspec.structs import replace

from judgehost.contract import values
from judgehost.contract.checks import Expectation
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import File
from judgehost.contract.readers.shared import ACCEPTED, CRASHED, SLOW, WRONG, must_be_accepted
from judgehost.contract.verdicts import Verdict

_MAX_SOURCE_BYTES = 1 << 20
_TAG = re.compile(r"@EXPECTED_(RESULTS|SCORE)@:[ \t]*([\w.,\t -]*)", re.IGNORECASE)
_VERDICTS = {
    "accepted": ACCEPTED,
    "wrong_answer": WRONG,
    "time_limit_exceeded": SLOW,
    "run_time_error": CRASHED,
    "memory_limit_exceeded": (Verdict.MLE,),
    "output_limit_exceeded": (Verdict.OLE,),
    "compiler_error": (Verdict.CE,),
}
_OTHER_NAMES = {
    **dict.fromkeys(("correct", "ac"), "accepted"),
    **dict.fromkeys(("wa", "no_output", "presentation_error"), "wrong_answer"),
    **dict.fromkeys(("tle", "time_limit", "timelimit"), "time_limit_exceeded"),
    **dict.fromkeys(("rte", "runtime_error", "run_error"), "run_time_error"),
    **dict.fromkeys(("mle", "memory_limit"), "memory_limit_exceeded"),
    **dict.fromkeys(("ole", "output_limit"), "output_limit_exceeded"),
    **dict.fromkeys(("ce", "compile_error"), "compiler_error"),
    "partial": "partially_accepted",
}


def of_folder(folder: str, is_legacy: bool, is_draft: bool) -> Expectation | None:
    """None for a name that says nothing."""
    source, name = f"{folder}/", _usual_name(folder)
    # Packages in the older versions were written against tools that stop at the first failure.
    said = Expectation(source=source, required=_VERDICTS.get(name), is_lazy=is_legacy or is_draft)
    tolerated = ACCEPTED + (WRONG if is_legacy else ())
    return {
        "accepted": must_be_accepted(source),
        "slow_accepted": replace(said, permitted=ACCEPTED + SLOW, is_lazy=False),
        "partially_accepted": replace(said, partial=True),
        "wrong_answer": replace(said, permitted=ACCEPTED + WRONG, must_fit=not is_legacy),
        "time_limit_exceeded": replace(said, permitted=tolerated + SLOW, must_exceed=True),
        "run_time_error": replace(
            said, permitted=None if is_legacy else ACCEPTED + CRASHED, must_fit=not is_legacy
        ),
        "memory_limit_exceeded": said,
        "output_limit_exceeded": said,
        "compiler_error": Expectation(source=source, verdicts=(Verdict.CE,)),
        "rejected": replace(said, required=WRONG + SLOW + CRASHED),
        "brute_force": replace(said, permitted=ACCEPTED + SLOW + CRASHED, required=SLOW + CRASHED),
    }.get(name)


def tags_in(files: PackageFiles, parts: tuple[File, ...]) -> dict[str, str]:
    """The first value of each tag, under RESULTS and SCORE."""
    texts = (files.head(part.blob, _MAX_SOURCE_BYTES).decode(errors="replace") for part in parts)
    found = [(tag.upper(), value.strip()) for text in texts for tag, value in _TAG.findall(text)]
    return dict(reversed(found))


def of_tags(files: PackageFiles, path: str, tags: dict[str, str]) -> Expectation:
    expectation = Expectation(source="its @EXPECTED@ tags")
    for tag, value in tags.items():
        names = [_usual_name(word) for word in value.split(",")]
        if all(name in _VERDICTS for name in names):
            verdicts = tuple(dict.fromkeys(it for name in names for it in _VERDICTS[name]))
            fits, exceeds = verdicts == ACCEPTED, verdicts == SLOW
            expectation = replace(
                expectation, verdicts=verdicts, must_fit=fits, must_exceed=exceeds
            )
        elif tag == "SCORE" and re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12})?", value):
            expectation = replace(expectation, score=(values.points(value), values.points(value)))
        else:
            files.faults.note(path, f"@EXPECTED_{tag}@: {value} cannot be checked")
    return expectation


def _usual_name(written: str) -> str:
    name = re.sub(r"[- ]", "_", written.strip().lower())
    return _OTHER_NAMES.get(name, name)

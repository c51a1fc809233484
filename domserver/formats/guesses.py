"""What the names of a team's files suggest."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from domserver.formats.sources import safe_name
from judgehost.contract.languages import Language


def guess_problem(names: Sequence[str], aliases: Mapping[str, Collection[str]]) -> str | None:
    """`b.cpp`, `B2.py` or `problem_b.c`. `aliases` has each problem's label, id and name."""
    plain = {problem: set(map(_plain, its)) - {""} for problem, its in aliases.items()}
    stems = [re.split(r"[/\\]", name)[-1].rpartition(".")[0] for name in names]
    whole = {_plain(stem) for stem in stems}
    # Only marks of a version may follow: `a_plus_b.c` says nothing of problem A.
    bare = {
        _plain(re.sub(r"(?i)^(problem|task)|([\W_]*v?\d+\)?|[\W_]+(new|final|copy))$", "", stem))
        for stem in stems
    }
    for wanted in (whole, bare):
        if found := [problem for problem, its in plain.items() if its & wanted]:
            return found[0] if len(found) == 1 else None
    return None


def guess_entry_point(names: Sequence[str], language: Language) -> str | None:
    """Only to show. The judge also reads the sources, and so knows better."""
    sources = [PurePosixPath(it) for it in map(safe_name, names) if language.is_source(it)]
    mains = [it for it in sources if it.stem.lower().strip("_") == "main"] or sources
    if len(mains) != 1 or not language.entry_point_name or language.conventions == "jvm":
        return None
    return mains[0].stem if language.conventions == "java" else mains[0].name


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())

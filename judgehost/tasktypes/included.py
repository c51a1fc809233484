"""Joins the jury's code to a submission's, before it is compiled."""

from pathlib import PurePosixPath

from judgehost.cache import Fetch
from judgehost.contract.languages import Language
from judgehost.contract.messages import Solution
from judgehost.contract.problem import Problem
from judgehost.programs.conventions import Sources


def sources_to_build(
    problem: Problem, solution: Solution, language: Language, fetch: Fetch
) -> tuple[Sources, str | None]:
    """The files, and the entry point if one is named."""
    files = {file.name: file.content for file in solution.files}
    included = problem.included_for(language.id)
    if included is None:
        return files, solution.entry_point
    entry_point = solution.entry_point
    own = [name for name in files if language.is_source(name)] or list(files)
    lone = own[0] if len(own) == 1 else None
    if lone and (included.submission_stem or not language.is_source(lone)):
        renamed = f"{included.submission_stem or _stem(lone)}.{language.extensions[0]}"
        files[renamed] = files.pop(lone)
        lone, entry_point = renamed, None
    added = {file.name: fetch(file.blob).read_bytes() for file in included.files}
    mains = (
        it for it in added if language.is_source(it) and _stem(it).lower().strip("_") == "main"
    )
    if main := included.main or next(mains, None) or (None if entry_point else lone):
        entry_point = _stem(main) if language.entry_point_name else None
    return added | {name: it for name, it in files.items() if name not in added}, entry_point


def _stem(name: str) -> str:
    return PurePosixPath(name).stem

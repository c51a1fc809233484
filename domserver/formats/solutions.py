"""Turns what a team sent into a solution that the judge can take, or says why not."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Sequence

from domserver.errors import RefusedError
from domserver.formats.sources import MAX_BYTES, safe_name, unzip_sources
from judgehost.contract.languages import ENTRY_POINT, Language, all_languages, guess_language
from judgehost.contract.messages import Solution, SourceFile
from judgehost.contract.problem import OUTPUT_LANGUAGE, Problem

MAX_SOURCES = 100


def solution_of(
    problem: Problem,
    offered: Collection[str],
    files: Sequence[SourceFile],
    language_id: str | None,
    entry_point: str | None,
) -> Solution:
    """Pasted code has the name "". Without a language, the files' names tell."""
    if not any(file.content.removeprefix(BOM_UTF8).strip() for file in files):
        raise RefusedError("The submission is empty.")
    if problem.output_only:
        return Solution(OUTPUT_LANGUAGE, _outputs(problem, files))
    _check_sources(files, problem.limits.code_kib)
    allowed = [it for it in all_languages().values() if it.id in offered and problem.allows(it.id)]
    language = _language(files, language_id, allowed)
    return Solution(
        language.id, _named(files, language), _entry_point(files, entry_point, language)
    )


def _outputs(problem: Problem, files: Sequence[SourceFile]) -> tuple[SourceFile, ...]:
    unpacked = [
        SourceFile(safe_name(it.name), it.content)
        for file in files
        for it in (unzip_sources(file.content) if file.name.lower().endswith(".zip") else [file])
    ]
    expected = {safe_name(it.output_name): it.output_name for it in problem.tests if it.output_name}
    for file in unpacked:
        if file.name not in expected:
            example = next(iter(expected.values()))
            raise RefusedError(f"{file.name} answers no test. Send files named like {example}.")
    if sum(len(file.content) for file in unpacked) > MAX_BYTES:
        raise RefusedError(f"The outputs have more than {MAX_BYTES >> 20} MiB.")
    return _distinct([SourceFile(expected[file.name], file.content) for file in unpacked])


def _check_sources(files: Sequence[SourceFile], limit_kib: int) -> None:
    if len(files) > MAX_SOURCES:
        raise RefusedError(f"A submission can have up to {MAX_SOURCES} files.")
    if (size := sum(len(file.content) for file in files)) > limit_kib << 10:
        raise RefusedError(f"The submission has {-(-size // 1024)} KiB; the limit is {limit_kib}.")
    for file in files:
        if b"\0" in file.content:
            raise RefusedError(
                f"{safe_name(file.name) if file.name else 'The code'} is not a text file. "
                "Send the source, saved as UTF-8, not the compiled program."
            )


def _language(files: Sequence[SourceFile], wanted: str | None, allowed: list[Language]) -> Language:
    if wanted:
        language = next((it for it in allowed if it.id == wanted), None)
        if language is None:
            known = ", ".join(it.id for it in allowed)
            raise RefusedError(f"This problem takes no language {wanted!r}. It takes {known}.")
    elif not (
        language := guess_language({safe_name(it.name): it.content for it in files}, allowed)
    ):
        why = ": no file name tells which it is" if files[0].name else ""
        raise RefusedError(f"Choose a language{why}.")
    return language


def _named(files: Sequence[SourceFile], language: Language) -> tuple[SourceFile, ...]:
    named = [
        SourceFile(
            safe_name(file.name or language.name_for(file.content.decode(errors="replace"))),
            file.content,
        )
        for file in files
    ]
    if not any(language.is_source(file.name) for file in named):
        endings = ", ".join(f".{extension}" for extension in language.extensions)
        raise RefusedError(
            f"{named[0].name} is not a {language.name} file, whose name ends in {endings}."
        )
    return _distinct(named)


def _distinct(files: list[SourceFile]) -> tuple[SourceFile, ...]:
    for name, count in Counter(file.name for file in files).most_common(1):
        if count > 1:
            raise RefusedError(f"Two files have the name {name}.")
    return tuple(files)


def _entry_point(files: Sequence[SourceFile], given: str | None, language: Language) -> str | None:
    if not given or not language.entry_point_name:
        return None
    entry_point = safe_name(given) if any(file.name == given for file in files) else given
    if not ENTRY_POINT.fullmatch(entry_point):
        raise RefusedError(f"{entry_point!r} cannot be a {language.entry_point_name.lower()}.")
    return entry_point

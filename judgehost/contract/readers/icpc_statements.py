"""What an ICPC package shows to teams: statements and samples."""

import re
from collections.abc import Mapping, Sequence
from typing import cast

from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Blob, File, Sample, Statement, StatementFormat, TestCase
from judgehost.contract.readers.icpc_source import Source

_NAME = re.compile(r"problem(?:\.([a-z]{2,3}(?:-[A-Z]{2})?))?\.(tex|md|html|txt|pdf)")
_PLAIN_TITLE = re.compile(r"(?m)^[ \t]*\\problemname\{([^\\{}$~\x00-\x1f]{1,200})\}")


def read_statements(source: Source) -> tuple[tuple[Statement, ...], tuple[File, ...]]:
    """The statements, and all files of their folder."""
    names = ["problem_statement", "statement"]
    folder = source.first_folder(names if source.is_legacy else reversed(names))
    inside = tuple(map(source.statement_file, source.files.files_in(folder))) if folder else ()
    on_top = [source.files.file(it) for it in source.files.names_in("") if _NAME.fullmatch(it)]
    statements = tuple(
        Statement(found[1] or "en", cast(StatementFormat, found[2]), file)
        for file in (*inside, *on_top)
        if (found := _NAME.fullmatch(file.name))
    )
    return statements, inside


def title_in(files: PackageFiles, statements: Sequence[Statement]) -> str | None:
    """Legacy packages often name their problem only in its LaTeX."""
    for statement in sorted(statements, key=lambda it: it.language != "en"):
        start = files.head(statement.file.blob, 4096).decode(errors="replace")
        if statement.format == "tex" and (found := _PLAIN_TITLE.search(start)):
            return found[1].strip()
    return None


def read_samples(
    files: PackageFiles,
    parts: Mapping[str, Mapping[str, str]],
    tests: Sequence[TestCase],
    is_interactive: bool,
) -> tuple[Sample, ...]:
    by_name = {test.name: test for test in tests}
    names = sorted((it for it in parts if it.startswith("sample/")), key=lambda it: it.split("/"))
    samples = (_sample(files, it, parts[it], by_name.get(it), is_interactive) for it in names)
    return tuple(it for it in samples if it.input or it.output or it.interaction)


def _sample(
    files: PackageFiles,
    name: str,
    parts: Mapping[str, str],
    test: TestCase | None,
    is_interactive: bool,
) -> Sample:
    hides_data = is_interactive or ".interaction" in parts
    allowed = {key: it for key, it in parts.items() if not (hides_data and key in (".in", ".ans"))}

    def first(*extensions: str) -> Blob | None:
        return next((files.file(allowed[it]).blob for it in extensions if it in allowed), None)

    # What is replaced in the statement may be secret, so it is never the download either.
    return Sample(
        name=name,
        input=first(".in.statement", ".in"),
        output=first(".ans.statement", ".out", ".ans"),
        interaction=first(".interaction"),
        input_download=first(".in.download", ".in.statement", ".in"),
        output_download=first(".ans.download", ".out", ".ans.statement", ".ans"),
        args=test.args if test else (),
        files=test.files if test else (),
    )

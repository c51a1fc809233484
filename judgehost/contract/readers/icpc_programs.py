"""An ICPC package's jury solutions and input validators."""

import re
from collections.abc import Iterator

from judgehost.contract import values
from judgehost.contract.checks import InputValidator, JurySolution
from judgehost.contract.faults import Fields
from judgehost.contract.problem import File, Problem, Program
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.readers.shared import has_scripts, language_of
from judgehost.contract.readers.solution_labels import of_folder, of_tags, tags_in
from judgehost.contract.readers.submissions_yaml import FILE, read_rules

_LEFT_BY_COMPILERS = (".class", ".pyc", ".o", ".exe", ".bin", "/a.out", "/META-INF")
_NOT_PROGRAMS = (".md", ".txt", ".h", ".hpp", ".yaml", ".json", ".disabled", *_LEFT_BY_COMPILERS)


def read_input_validators(source: Source) -> Iterator[InputValidator]:
    for path in source.input_validator_paths:
        if path.endswith(_NOT_PROGRAMS):
            continue
        parts = source.files_at(path)
        if path.endswith(".sh") and len(parts) == 1:
            parts = (File("run", parts[0].blob, executable=True),)
        language = None if has_scripts(parts) else _language(source, parts)
        program = Program(path.partition("/")[2], parts, language)
        if language or has_scripts(parts):
            yield InputValidator(program)
        elif parts[0].name.endswith(".ctd"):
            yield InputValidator(program, "ctd")
        else:
            yield InputValidator(program, "viva" if parts[0].name.endswith(".viva") else "unknown")


def has_score_tags(source: Source) -> bool:
    return "SCORE" in tags_in(source.files, source.files.files_in("submissions"))


def read_solutions(source: Source, problem: Problem) -> Iterator[JurySolution]:
    files = source.files
    paths = list(_solution_paths(source, problem))
    folders = dict.fromkeys(path.rpartition("/")[0] for path in paths)
    defaults = {
        it: said for it in folders if (said := of_folder(it, source.is_legacy, source.is_draft))
    }
    rules = read_rules(files, problem, defaults)
    for rule in rules:
        if not any(map(rule.pattern.fullmatch, paths)):
            files.faults.note(FILE, f"{rule.glob}: matches no solution")
    entry_points = _domjudge_entry_points(source)
    for name in paths:
        path, folder = f"submissions/{name}", name.rpartition("/")[0]
        parts = source.files_at(path)
        matched = [rule for rule in rules if rule.pattern.fullmatch(name)]
        expectations = [it for rule in matched for it in rule.expectations]
        if tags := tags_in(files, parts):
            expectations.append(of_tags(files, path, tags))
        is_replaced = "RESULTS" in tags or any(rule.glob == folder for rule in matched)
        if folder in defaults and not is_replaced:
            expectations.insert(0, defaults[folder])
        if not expectations and not matched:
            files.faults.note(path, "nothing says what result it should get")
        languages = [rule.language for rule in matched if rule.language]
        entries = [rule.entry_point for rule in matched if rule.entry_point]
        yield JurySolution(
            name=name,
            files=parts,
            language=languages[-1] if languages else _language(source, parts),
            entry_point=entries[-1] if entries else entry_points.get(path),
            expectations=tuple(expectations),
        )


def _solution_paths(source: Source, problem: Problem) -> Iterator[str]:
    for child in source.files.children_of("submissions"):
        inside = source.files.children_of(f"submissions/{child}")
        for name in [f"{child}/{it}" for it in inside] or [child]:
            if (problem.output_only and inside) or not name.endswith(_NOT_PROGRAMS):
                yield name


def _domjudge_entry_points(source: Source) -> dict[str, str | None]:
    name = "submissions.json"
    document = Fields({"solutions": source.files.document(name)}, source.faults, name)
    return {
        path.rstrip("/"): Fields(content, source.faults, name).get("entry_point", values.text)
        for path, content in (document.get("solutions", values.mapping) or {}).items()
    }


def _language(source: Source, parts: tuple[File, ...]) -> str | None:
    starts = (source.files.head(it.blob, 200) for it in parts if it.name.endswith(".py"))
    is_python2 = any(re.match(rb"#!.*python2", it) for it in starts)
    return "python2" if is_python2 else language_of(source.files, parts)

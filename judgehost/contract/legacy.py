"""The legacy ICPC problem package format, with the time limit files that DOMjudge adds to it."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from pathlib import PurePosixPath
from typing import Any, cast

from judgehost.contract import values
from judgehost.contract.faults import Fields
from judgehost.contract.languages import guess_language
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import (
    Limits,
    Problem,
    Program,
    Statement,
    StatementFormat,
    TestCase,
)
from judgehost.contract.validator_flags import parse_validator_flags

_mebibytes = values.whole_number(1, 1 << 19, " of MiB")
_LIMITS: dict[str, tuple[str, Callable[[Any], float]]] = {
    "memory": ("memory_mib", _mebibytes),
    "output": ("output_mib", _mebibytes),
    "code": ("code_kib", values.whole_number(1, 1024, " of KiB")),
    "compilation_time": ("compilation_time_s", values.seconds),
    "compilation_memory": ("compilation_memory_mib", _mebibytes),
    "validation_time": ("validation_time_s", values.seconds),
    "validation_memory": ("validation_memory_mib", _mebibytes),
    "validation_output": ("validation_output_mib", _mebibytes),
}
# Keys that do not bear on the verdict of a pass-fail problem.
_HARMLESS_KEYS = {
    *("uuid", "author", "credits", "source", "source_url", "license", "rights_owner"),
    *("keywords", "version", "grading", "time_multiplier", "time_safety_margin"),
    *("input_validator_flags", "on_reject", "accept_score", "reject_score", "range"),
}
_KNOWN_KEYS = [*_LIMITS, "name", "type", "limits", "validation", "validator_flags", "time_limit"]
_STATEMENT_NAME = re.compile(r"problem(?:\.([a-z]{2,3}(?:-[A-Z]{2})?))?\.(tex|md|html|txt|pdf)")
_STATEMENT_FOLDER = "problem_statement"
_VALIDATOR_FOLDER = "output_validators"


def read_legacy(files: PackageFiles, fallback_name: str, time_limit_s: float | None) -> Problem:
    config = files.fields("problem.yaml")
    ini = _domjudge_ini(files)
    _refuse_unsupported(files, config, ini)
    validators = _validators(files, config)
    flags = config.get("validator_flags", values.words) or ()
    if not validators:
        _check_default_flags(flags, config, "validator_flags")
    problem = Problem(
        name=config.get("name", values.translated_text)
        or ini.get("name", values.text)
        or fallback_name,
        limits=_limits(files, config.nested("limits"), ini, time_limit_s),
        tests=_tests(files, flags, default_validator=not validators),
        validators=validators,
        statements=_statements(files),
        statement_files=files.files_in(_STATEMENT_FOLDER),
        attachments=files.files_in("attachments"),
    )
    _refuse_unknown_keys(config)
    return problem


def _domjudge_ini(files: PackageFiles) -> Fields:
    name = "domjudge-problem.ini"
    pairs = re.findall(r"(?m)^\s*([\w-]+)[ \t]*=(.*)$", files.text(name) or "")
    return Fields({key: value.strip().strip("'\"") for key, value in pairs}, files.faults, name)


def _refuse_unsupported(files: PackageFiles, config: Fields, ini: Fields) -> None:
    version = config.get("problem_format_version", values.text)
    if version not in (None, "legacy", "legacy-icpc"):
        config.fault("problem_format_version", f"{version} is not supported; legacy is")
    for kind in config.get("type", values.words) or ():
        if kind.lower() != "pass-fail":
            config.fault("type", f"{kind} problems are not supported")
    for key in ("special_run", "special_compare", "special_compare_args"):
        if ini.has(key):
            ini.fault(key, "is not supported")
    for folder in ("include", "output_validator"):
        if files.names_in(folder):
            files.faults.add(folder, "is not supported")


def _refuse_unknown_keys(fields: Fields) -> None:
    for key in fields.unread():
        if key not in _HARMLESS_KEYS:
            close = get_close_matches(key, [*_KNOWN_KEYS, *_HARMLESS_KEYS], 1)
            hint = f" Did you mean {close[0]}?" if close and close[0] != key else ""
            fields.fault(key, f"is not a key that the legacy format has here.{hint}")


def _limits(files: PackageFiles, given: Fields, ini: Fields, time_limit_s: float | None) -> Limits:
    dot_file = Fields({"seconds": files.text(".timelimit")}, files.faults, ".timelimit")
    stated = {
        "problem.yaml": given.get("time_limit", values.seconds),
        "domjudge-problem.ini": ini.get("timelimit", values.seconds),
        ".timelimit": dot_file.get("seconds", values.seconds),
    }
    times = {file: seconds for file, seconds in stated.items() if seconds}
    if time_limit_s is None and len(set(times.values())) > 1:
        listed = ", ".join(f"{seconds:g} s in {file}" for file, seconds in times.items())
        files.faults.add("problem.yaml", f"the time limits disagree: {listed}")
    is_given = given.has("time_limit") or ini.has("timelimit") or dot_file.has("seconds")
    if time_limit_s is None and not is_given:
        files.faults.add(
            ".timelimit",
            "is missing or empty, and nothing else gives a time limit. Write the seconds into it, "
            "or set time_limit in the contest's problems.yaml",
        )
    others: dict[str, Any] = {
        field: value for key, (field, parse) in _LIMITS.items() if (value := given.get(key, parse))
    }
    _refuse_unknown_keys(given)
    return Limits(time_s=round(time_limit_s or next(iter(times.values()), 0), 3), **others)


def _validators(files: PackageFiles, config: Fields) -> tuple[Program, ...]:
    mode, *extras = [word.lower() for word in config.get("validation", values.words) or ("",)]
    for extra in extras:
        config.fault("validation", f"{extra} problems are not supported")
    names = dict.fromkeys(name.split("/")[0] for name in files.names_in(_VALIDATOR_FOLDER))
    if mode == "custom":
        if not names:
            config.fault("validation", f"is custom, but {_VALIDATOR_FOLDER}/ holds no validator")
        return tuple(_program(files, _VALIDATOR_FOLDER, name) for name in names)
    if mode not in ("default", ""):
        config.fault("validation", f"expected default or custom, not {mode!r}")
    elif names and not mode:
        config.fault(
            "validation",
            f"is missing, though {_VALIDATOR_FOLDER}/ holds a validator. "
            "Write `validation: custom` to use it, or `validation: default` not to",
        )
    return ()


def _program(files: PackageFiles, folder: str, name: str) -> Program:
    path = f"{folder}/{name}"
    parts = (files.file(name, folder),) if path in files else files.files_in(path)
    names = [part.name for part in parts]
    if "build" in names or "run" in names:
        return Program(name, parts, None)
    language = guess_language(names)
    if language is None:
        files.faults.add(path, "needs sources in one known language, or a build or run script")
    return Program(name, parts, language.id if language else None)


def _check_default_flags(flags: tuple[str, ...], fields: Fields, key: str) -> None:
    try:
        parse_validator_flags(flags)
    except ValueError as error:
        fields.fault(key, str(error))


def _tests(
    files: PackageFiles, flags: tuple[str, ...], default_validator: bool
) -> tuple[TestCase, ...]:
    @cache
    def args_for(group: PurePosixPath) -> tuple[str, ...]:
        config = files.fields(f"{'data' / group}/testdata.yaml")
        own = config.get("output_validator_flags", values.words)
        if config.get("grading", values.text) not in (None, "default"):
            config.fault("grading", "custom graders are not supported")
        if config.get("grader_flags", values.words) not in (None, ("first_error",)):
            config.fault("grader_flags", "is not supported")
        _refuse_unknown_keys(config)
        if own is None:
            return args_for(group.parent) if group.parts else flags
        if default_validator:
            _check_default_flags(flags + own, config, "output_validator_flags")
        return flags + own

    pairs = _test_files(files)
    if not any(name.parts[0] == "secret" for name in pairs):
        files.faults.add("data/secret", "holds no tests")
    return tuple(
        TestCase(
            name=str(name),
            input=files.file(pair[".in"], "data").blob,
            answer=files.file(pair[".ans"], "data").blob,
            validator_args=args_for(name.parent),
        )
        for name, pair in sorted(pairs.items(), key=lambda item: item[0].parts)
        if len(pair) == 2
    )


def _test_files(files: PackageFiles) -> dict[PurePosixPath, dict[str, str]]:
    """Each test's files under data/, by extension."""
    pairs: dict[PurePosixPath, dict[str, str]] = {}
    for name in files.names_in("data"):
        path = PurePosixPath(name)
        group, extension = path.parts[0].lower(), path.suffix.lower()
        if extension not in (".in", ".ans") or group.startswith(("invalid_", "valid_", "bad")):
            continue
        if group not in ("sample", "secret"):
            files.faults.add(f"data/{name}", "belongs in data/sample/ or data/secret/")
        if files.head(f"data/{name}", 3).startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)):
            files.faults.add(
                f"data/{name}", "starts with a byte-order mark, which would fail right solutions"
            )
        pair = pairs.setdefault(PurePosixPath(group, *path.parts[1:]).with_suffix(""), {})
        if pair.setdefault(extension, name) != name:
            files.faults.add(f"data/{name}", f"differs from {pair[extension]} only in letter case")
    for pair in pairs.values():
        for missing in {".in", ".ans"} - pair.keys():
            files.faults.add(f"data/{next(iter(pair.values()))}", f"has no {missing} file")
    return pairs


def _statements(files: PackageFiles) -> tuple[Statement, ...]:
    statements = tuple(
        Statement(found[1] or "en", cast(StatementFormat, found[2]), files.file(name, folder))
        for folder in (_STATEMENT_FOLDER, "")
        for name in files.names_in(folder)
        if (found := _STATEMENT_NAME.fullmatch(name))
    )
    if not statements:
        files.faults.note(_STATEMENT_FOLDER, "holds no statement; teams will see only the samples")
    return statements

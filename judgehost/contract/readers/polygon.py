"""Polygon's full packages."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from judgehost.contract import values
from judgehost.contract.checks import Checks, Expectation, InputCase, InputValidator, JurySolution
from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import File, Limits, Problem, Program, TestCase
from judgehost.contract.readers.polygon_scoring import read_scoring
from judgehost.contract.readers.polygon_statements import read_samples, read_statements
from judgehost.contract.readers.polygon_xml import FILE, fields_of, read_xml
from judgehost.contract.readers.shared import (
    ACCEPTED,
    CRASHED,
    HEADER_EXTENSIONS,
    SLOW,
    WRONG,
    ample_output_mib,
    data_blob,
    judging_program,
    language_of,
)
from judgehost.contract.verdicts import Verdict

_OUT_OF_MEMORY = (Verdict.MLE,)
# What a tag permits besides AC, and whether it requires one of those.
_TAGS: dict[str, tuple[tuple[Verdict, ...], bool]] = {
    "main": ((), False),
    "accepted": ((), False),
    "wrong-answer": (WRONG, True),
    "presentation-error": (WRONG, True),
    "time-limit-exceeded": (SLOW, True),
    "time-limit-exceeded-or-accepted": (SLOW, False),
    "time-limit-exceeded-or-memory-limit-exceeded": (SLOW + _OUT_OF_MEMORY, True),
    "memory-limit-exceeded": (_OUT_OF_MEMORY, True),
    "rejected": (WRONG + SLOW + CRASHED, True),
}
_milliseconds = values.whole_number(1, 3_600_000, " of milliseconds")
_bytes = values.whole_number(1 << 20, 1 << 39, " of bytes")


def read_polygon(
    files: PackageFiles, fallback_name: str, time_limit_s: float | None
) -> tuple[Problem, Checks]:
    root = read_xml(files)
    testset = None if root is None else root.find("judging/testset[@name='tests']")
    if root is None or testset is None:
        if root is not None:
            files.faults.add(FILE, "has no test set named tests")
        return Problem(name=fallback_name, limits=Limits(0), tests=()), Checks()
    judging, settings = fields_of(files, root.findall("judging")[0]), fields_of(files, testset)
    _refuse_unsupported(files, root, judging)
    interactor = next(_programs(files, root, "interactor"), None)
    checkers = tuple(_programs(files, root, "checker"))
    if not checkers:
        files.faults.add(FILE, "names no checker")
    tests = tuple(_tests(files, testset, settings, bool(interactor)))
    stated_s = (settings.require("time_limit", _milliseconds) or 0) / 1000
    statements, images = read_statements(files, root)
    problem = Problem(
        name=_name(files, root) or fallback_name,
        limits=Limits(
            time_s=round(time_limit_s or stated_s, 3),
            memory_mib=(settings.require("memory_limit", _bytes) or 0) >> 20,
            output_mib=ample_output_mib(tests),
        ),
        tests=tests,
        scoring=read_scoring(files, testset, tests),
        input_file=judging.get("input_file", _stream),
        output_file=judging.get("output_file", _stream),
        interactor=interactor,
        validators=checkers,
        statements=statements,
        statement_files=images,
        samples=tuple(read_samples(files, root, tests, bool(interactor))),
    )
    validators = tuple(_input_validators(files, root))
    return problem, Checks(
        input_validators=validators,
        inputs=tuple(_inputs(testset, tests)) if validators else (),
        solutions=tuple(_solutions(files, root)),
    )


def _refuse_unsupported(files: PackageFiles, root: Element, judging: Fields) -> None:
    if judging.get("run_count", values.text) not in (None, "1"):
        judging.fault("run_count", "running a solution several times is not supported for Polygon")
    for resource in root.iterfind("files/resources/file"):
        if resource.find("assets/asset[@name='solution']") is not None:
            files.faults.add(FILE, f"{resource.get('path')}: Polygon's graders are not supported")
    for checker in root.iterfind("assets/checker"):
        fields_of(files, checker).get("type", values.one_of("testlib"))
    if root.find("assets/scorer") is not None:
        files.faults.add(FILE, "<scorer> is not supported")
    for testset in root.iterfind("judging/testset"):
        if (name := testset.get("name")) != "tests":
            files.faults.note(FILE, f"the test set {name} is left out; only tests is judged")
        for key, value in testset.attrib.items():
            if key != "name" and value != "false":
                files.faults.add(FILE, f"<testset> {key}: is not supported")


def _name(files: PackageFiles, root: Element) -> str | None:
    names = [*root.iterfind("names/name[@language='english']"), *root.iterfind("names/name")]
    return fields_of(files, names[0]).get("value", values.text) if names else None


def _stream(value: Any) -> str | None:
    return None if value in ("stdin", "stdout") else values.file_name(value)


def _path_pattern(value: Any) -> str:
    if not re.fullmatch(r"[^%]*%(0[1-9])?d[^%]*", pattern := values.text(value)):
        raise ValueError(f"expected a path such as tests/%02d, not {value!r}")
    return pattern


def _tests(
    files: PackageFiles, testset: Element, settings: Fields, is_interactive: bool
) -> Iterator[TestCase]:
    inputs = settings.require("input_path_pattern", _path_pattern) or "tests/%02d"
    answers = settings.require("answer_path_pattern", _path_pattern) or "tests/%02d.a"
    elements = testset.findall("tests/test")
    if settings.require("test_count", values.whole_number(1, 100_000)) not in (None, len(elements)):
        settings.fault("test_count", f"differs from the {len(elements)} tests that are listed")
    if any(inputs % number not in files for number in range(1, len(elements) + 1)):
        files.faults.add(FILE, "some tests are not generated. Download the full package for Linux")
    for number, element in enumerate(elements, 1):
        fields = fields_of(files, element)
        has_answer = answers % number in files or not is_interactive
        yield TestCase(
            name=f"{'sample' if fields.get('sample', values.boolean) else 'secret'}/{number:02}",
            input=data_blob(files, inputs % number),
            answer=data_blob(files, answers % number) if has_answer else files.paths.add(b""),
            points=fields.get("points", values.points) or None,
        )


def _inputs(testset: Element, tests: tuple[TestCase, ...]) -> Iterator[InputCase]:
    for element, test in zip(testset.iterfind("tests/test"), tests, strict=True):
        group = ("--group", name) if (name := element.get("group")) else ()
        yield InputCase(name=test.name, input=test.input, args=("--testset", "tests", *group))


def _sources(files: PackageFiles, root: Element, asset: str) -> Iterator[tuple[Element, str]]:
    for element in root.iterfind(f"assets/{asset}"):
        path = next((source.get("path", "") for source in element.iterfind("source")), "")
        if path in files:
            yield element, path
        else:
            files.faults.add(path or FILE, f"the source of the {element.tag} is missing")


def _with_headers(files: PackageFiles, root: Element, path: str) -> tuple[File, ...]:
    resources = (it.get("path", "") for it in root.iterfind("files/resources/file"))
    wanted = HEADER_EXTENSIONS[2:] if path.endswith((".pas", ".dpr")) else HEADER_EXTENSIONS[:2]
    paths = (path, *(it for it in resources if it.endswith(wanted) and it in files))
    return tuple(file for it in paths for file in files.files_at(it))


def _programs(files: PackageFiles, root: Element, asset: str) -> Iterator[Program]:
    for _, path in _sources(files, root, asset):
        yield judging_program(files, path, _with_headers(files, root, path), "testlib")


def _input_validators(files: PackageFiles, root: Element) -> Iterator[InputValidator]:
    for _, path in _sources(files, root, "validators/validator"):
        parts = _with_headers(files, root, path)
        program = Program(parts[0].name, parts, language_of(files, parts), "testlib")
        yield InputValidator(program, "program" if program.language else "unknown")


def _solutions(files: PackageFiles, root: Element) -> Iterator[JurySolution]:
    for element, path in _sources(files, root, "solutions/solution"):
        parts, tag = files.files_at(path), element.get("tag", "")
        if tag not in _TAGS:
            files.faults.note(path, f"is left out: its tag, {tag}, cannot be checked")
            continue
        verdicts, is_required = _TAGS[tag]
        expectation = Expectation(
            source=f"its tag, {tag}",
            permitted=ACCEPTED + verdicts,
            required=verdicts if is_required else None,
            must_fit=not verdicts,
            must_exceed=is_required and verdicts == SLOW,
        )
        is_python2 = element.find("source[@type='python.2']") is not None
        language = "python2" if is_python2 else language_of(files, parts)
        yield JurySolution(
            name=parts[0].name, files=parts, language=language, expectations=(expectation,)
        )

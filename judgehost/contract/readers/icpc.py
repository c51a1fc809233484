"""The ICPC problem package format in all its versions, and DOMjudge's zips."""

from msgspec.structs import replace

from judgehost.contract import values
from judgehost.contract.checks import Checks
from judgehost.contract.languages import all_languages
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Included, Problem, Scoring
from judgehost.contract.readers import pc2
from judgehost.contract.readers.icpc_data import TestData
from judgehost.contract.readers.icpc_kind import Kind, read_kind
from judgehost.contract.readers.icpc_limits import read_limits, read_time_limit, read_timing
from judgehost.contract.readers.icpc_programs import (
    has_score_tags,
    read_input_validators,
    read_solutions,
)
from judgehost.contract.readers.icpc_scoring import read_scoring, refuse_scores_within
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.readers.icpc_statements import read_samples, read_statements, title_in
from judgehost.contract.readers.legacy_scoring import (
    has_legacy_keys,
    read_legacy_scoring,
    refuse_graders,
)
from judgehost.contract.readers.shared import runtimes_of

_HARMLESS_KEYS = (
    *("uuid", "author", "credits", "source", "source_url", "license", "rights_owner"),
    *("keywords", "version", "embargo_until", *pc2.HARMLESS_KEYS),
)


def read_icpc(
    files: PackageFiles, fallback_name: str, time_limit_s: float | None
) -> tuple[Problem, Checks]:
    source = Source(files)
    config, limits = source.config, source.config.nested("limits")
    _refuse_unsupported(source)
    pc2.refuse_own_judging(config)
    kind = read_kind(source)
    data = TestData(source, kind)
    tests = tuple(data.root.tests())
    statements, statement_files = read_statements(source)
    time_s = read_time_limit(source, limits, time_limit_s)
    passes = limits.get("validation_passes", values.whole_number(2, 10_000))
    if passes and "multi-pass" not in kind:
        limits.fault("validation_passes", "needs a multi-pass problem")
    is_interactive = "interactive" in kind
    problem = Problem(
        name=config.get("name", values.translated_text)
        or source.ini.get("name", values.text)
        or title_in(files, statements)
        or fallback_name,
        limits=read_limits(limits, time_s),
        tests=tests,
        time_limit_is_missing=time_s is None and "submit-answer" not in kind,
        languages=_languages(source),
        scoring=_scoring(source, kind, data),
        allow_file_writing=config.get("allow_file_writing", values.boolean) or False,
        included=_included(source),
        output_only="submit-answer" in kind,
        max_passes=(passes or 2) if "multi-pass" in kind else 1,
        interactor=next(iter(kind.validators), None) if is_interactive else None,
        validators=() if is_interactive else kind.validators,
        validators_see_submission=bool(kind.validators) and not source.is_legacy,
        statements=statements,
        statement_files=statement_files,
        attachments=files.files_in("attachments"),
    )
    if (
        samples := read_samples(files, data.parts, tests, is_interactive)
    ) != problem.shown_samples():
        problem = replace(problem, samples=samples)
    input_validators = tuple(read_input_validators(source))
    checks = Checks(
        input_validators=input_validators,
        inputs=tuple(data.inputs) if input_validators else (),
        outputs=tuple(data.outputs),
        solutions=tuple(read_solutions(source, problem)),
        timing=read_timing(source, limits),
        alternative=kind.alternative,
    )
    _check_tests(files, problem)
    limits.refuse_unread()
    config.refuse_unread((*_HARMLESS_KEYS, *(() if problem.scoring else ("grading",))))
    return problem, checks


def _refuse_unsupported(source: Source) -> None:
    for key in ("special_run", "special_compare", "special_compare_args"):
        if source.ini.has(key):
            source.ini.fault(key, "is not supported: it names a program outside the package")
    for key in ("points", "allow_submit", "allow_judge"):
        if source.ini.has(key):
            source.ini.note(key, "is left out: the contest's settings decide this")
    if source.files.names_in("static_validator"):
        source.faults.add("static_validator", "static validators are not supported")


def _check_tests(files: PackageFiles, problem: Problem) -> None:
    if all(test.is_sample for test in problem.tests):
        if "generators/generators.yaml" in files:
            files.faults.add("data/secret", "holds no tests; run the package's generators first")
        elif problem.scoring or not problem.tests:
            files.faults.add("data/secret", "holds no tests")
        else:
            files.faults.note("data/secret", "holds no tests, so only the samples are judged")
    limit = problem.limits.output_mib
    large = next((test for test in problem.tests if test.answer.size > limit << 20), None)
    if large and not problem.interactor:
        files.faults.note(f"data/{large.name}.ans", f"is larger than the output limit, {limit} MiB")


def _scoring(source: Source, kind: Kind, data: TestData) -> Scoring | None:
    scoring = None
    if "scoring" not in kind:
        refuse_graders(data.root)
        refuse_scores_within(data.root, "needs `type: scoring`")
    elif source.is_legacy or (source.is_draft and has_legacy_keys(data.root)):
        if as_domjudge := has_score_tags(source):
            source.faults.note(
                "submissions", "has @EXPECTED_SCORE@, so groups score as in DOMjudge"
            )
        scoring = read_legacy_scoring(source, kind, data.root, as_domjudge)
    else:
        scoring = read_scoring(kind, data.root)
    data.refuse_unread_keys()
    return scoring


def _languages(source: Source) -> tuple[str, ...] | None:
    names = [name.lower() for name in source.config.get("languages", values.words) or ("all",)]
    ids = dict.fromkeys(runtime for name in names for runtime in runtimes_of(name))
    if names == ["all"]:
        return None
    for name in sorted(ids.keys() - all_languages().keys()):
        source.config.note("languages", f"there is no language {name} here")
    return tuple(ids)


def _included(source: Source) -> tuple[Included, ...]:
    names = source.files.children_of("include")
    included = {}
    for name in names:
        if f"include/{name}" in source.files:
            source.faults.add(
                f"include/{name}", "belongs in include/default/ or a language's folder"
            )
        elif name != "default" and name not in all_languages():
            source.faults.note(f"include/{name}", "is for a language that does not exist here")
        for language in runtimes_of(name):
            if language == name or language not in names:
                included[language] = Included(language, source.files_at(f"include/{name}"))
    return tuple(included.values())

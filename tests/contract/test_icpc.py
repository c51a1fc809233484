import pytest

from judgehost.contract.faults import PackageError
from judgehost.contract.packages import load_problem
from tests.contract.samples import MODERN, cases, content, load, load_with_notes
from tests.packages import write_files

BASE = cases("sample/1", "secret/1") | {"problem.yaml": MODERN, ".timelimit": "1"}
VALIDATOR = {"output_validator/v.py": ""}


@pytest.mark.parametrize(
    ("config", "passes"),
    [
        ("validation: custom interactive", 1),
        (MODERN + "type: [interactive, multi-pass]", 2),
        (MODERN + "type: multi-pass interactive\nlimits: {validation_passes: 5}", 5),
    ],
)
def test_an_interactive_problem_shows_none_of_its_data(tmp_path, config, passes):
    files = {"problem.yaml": config, "data/sample/2.interaction": "<1\n>2\n"}
    package = load(tmp_path, BASE | VALIDATOR | files)
    problem = package.problem
    assert (problem.interactor.language, problem.validators) == ("python3", ())
    assert problem.max_passes == passes
    (shown,) = problem.shown_samples()
    assert content(package, shown.interaction) == "<1\n>2\n"
    assert not (shown.input or shown.output or shown.input_download or shown.output_download)


def test_what_replaces_a_sample_replaces_its_download(tmp_path):
    files = {"data/sample/1.in.statement": "shown", "data/sample/1.out": "nice"}
    package = load(tmp_path, BASE | files)
    (it,) = package.problem.shown_samples()
    blobs = it.input, it.input_download, it.output, it.output_download
    assert [content(package, blob) for blob in blobs] == ["shown", "shown", "nice", "nice"]
    assert [(case.test.name, case.is_valid) for case in package.checks.outputs] == [
        ("sample/1", True)
    ]


def test_arguments_and_files_of_tests(tmp_path):
    files = {
        "input_validators/v.py": "",
        "input_validators/w.ctd": "",
        "data/secret/test_group.yaml": "args: [a b]\noutput_validator_args: [case_sensitive]",
        "data/secret/2.yaml": "args: []\ninput_validator_args: {v: [big]}\nhint: x",
        "data/secret/2.files/extra.in": "",
        "data/invalid_input/1.in": "",
    }
    package = load(tmp_path, BASE | cases("secret/2") | files)
    _, first, second = package.problem.tests
    assert (first.args, second.args, second.validator_args) == (("a b",), (), ("case_sensitive",))
    assert [file.name for file in second.files] == ["extra.in"]
    program, grammar = package.checks.input_validators
    assert grammar.kind == "ctd"
    assert [
        (it.is_valid, it.args_for(program), it.args_for(grammar)) for it in package.checks.inputs
    ] == [
        (False, (), ()),
        (True, (), ()),
        (True, ("a b",), ("a b",)),
        (True, ("big",), ()),
    ]


def test_constants_are_filled_in_everywhere_but_the_tests(tmp_path):
    files = {
        "problem.yaml": MODERN + "constants: {Max: {value: 1000, tex: 10^3}}",
        "output_validator/v.py": "n = {{Max}} + {{other}}",
        "statement/problem.en.tex": r"$\constant{Max.tex}$",
        "statement/problem.sv.md": "{{Max.value}}",
        "data/secret/test_group.yaml": "args: [{{Max}}]",
        "data/secret/1.in": "{{Max}}",
    }
    package = load(tmp_path, BASE | files)
    problem = package.problem
    assert content(package, problem.validators[0].files[0].blob) == "n = 1000 + {{other}}"
    assert [content(package, it.file.blob) for it in problem.statements] == ["$10^3$", "1000"]
    assert (problem.tests[1].args, content(package, problem.tests[1].input)) == (
        ("1000",),
        "{{Max}}",
    )


def test_included_code_and_allowed_languages_cover_every_runtime(tmp_path):
    files = {"include/python3/lib.py": "", "include/default/data.txt": ""}
    config = {"problem.yaml": MODERN + "languages: [python3, c]\nallow_file_writing: true"}
    problem = load(tmp_path, BASE | files | config).problem
    assert [problem.allows(it) for it in ("cpython3", "c", "cpp")] == [True, True, False]
    assert [problem.included_for(it).files[0].name for it in ("cpython3", "c")] == [
        "lib.py",
        "data.txt",
    ]
    assert problem.allow_file_writing


def test_an_undeclared_validator_is_the_other_reading(tmp_path):
    files = {"problem.yaml": "", "output_validators/v.py": ""}
    package, notes = load_with_notes(tmp_path, BASE | files)
    assert package.problem.validators == ()
    assert "output_validators: is not declared" in notes
    assert package.checks.alternative.applied_to(package.problem).validators[0].name == "v.py"


@pytest.mark.parametrize(
    ("files", "is_missing", "time_s"),
    [({}, True, 30), ({".timelimit": ""}, True, 30), ({"domjudge-problem.ini": ""}, False, 10)],
)
def test_a_package_without_a_time_limit_loads(tmp_path, files, is_missing, time_s):
    problem = load(tmp_path, cases("secret/1") | files).problem
    assert (problem.time_limit_is_missing, problem.limits.time_s) == (is_missing, time_s)


def test_a_legacy_problem_is_named_by_its_statement(tmp_path):
    files = cases("secret/1") | {"problem_statement/problem.tex": "\\problemname{Två tal}"}
    assert load(tmp_path, files).problem.name == "Två tal"


def test_only_headers_may_be_linked_from_the_contest(tmp_path):
    folder = write_files(tmp_path / "p", BASE | {"output_validator/v.cpp": ""})
    write_files(tmp_path, {"shared.h": "", "accounts.yaml": ""})
    link = folder / "output_validator/shared.h"
    link.symlink_to("../../shared.h")
    with pytest.raises(PackageError, match="leaves the package"):
        load_problem(folder)
    write_files(tmp_path, {"contest.yaml": ""})
    assert len(load_problem(folder).problem.validators[0].files) == 2
    link.unlink()
    link.symlink_to("../../accounts.yaml")
    with pytest.raises(PackageError, match="leaves the package"):
        load_problem(folder)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"problem.yaml": "problem_format_version: 2031-01"}, "not '2031-01'"),
        ({"problem.yaml": MODERN + "type: interactive"}, "holds no validator"),
        (VALIDATOR | {"problem.yaml": MODERN + "type: interactive submit-answer"}, "be both"),
        ({"problem.yaml": MODERN + "limits: {validation_passes: 3}"}, "needs a multi-pass"),
        ({"static_validator/v.py": ""}, "static validators are not supported"),
        ({"domjudge-problem.ini": "special_compare = float"}, "special_compare: is not"),
        ({"data/secret/1.yaml": "arg: [1]"}, "1.yaml: arg: .* Did you mean args"),
        ({"problem.yaml": "input: {readFromSTDIN: false}"}, "input files are not supported"),
        ({"problem.yaml": "validator: {validatorProg: pc2.jar}"}, "validator: is not supported"),
        (
            {"problem.yaml": "validator: {validatorProg: a.ClicsValidator, validatorCmd: a}"},
            "has flags",
        ),
        ({"include/lib.h": ""}, "belongs in include/default/"),
        (dict.fromkeys(cases("secret/1")) | {"generators/generators.yaml": ""}, "generators first"),
    ],
)
def test_faults(tmp_path, files, cause):
    with pytest.raises(PackageError, match=cause):
        load(tmp_path, BASE | files)


def test_a_jurys_programs_get_the_language_that_their_content_shows(tmp_path):
    sources = {"a.py": "import numpy", "b.py": "import sys", "c.pl": "main :- true.", "d.pl": ""}
    files = {f"submissions/accepted/{name}": text for name, text in sources.items()}
    files |= {"problem.yaml": "validation: custom", "output_validators/v.py": "import scipy"}
    package = load(tmp_path, BASE | files)
    languages = [it.language for it in (*package.checks.solutions, *package.problem.validators)]
    assert languages == ["cpython3", "python3", "prolog", "perl", "cpython3"]


def test_what_compilers_left_among_the_solutions_is_passed_over(tmp_path):
    names = ("a.cc", "a.cc.bin", "a.out", "A.class", "META-INF/a.kotlin_module", "b.cc.disabled")
    package = load(tmp_path, BASE | {f"submissions/accepted/{name}": "" for name in names})
    assert [it.name for it in package.checks.solutions] == ["accepted/a.cc"]


def test_pc2s_keys_give_the_time_limit(tmp_path):
    config = """
    limits: {timeout: 7}
    input: {readFromSTDIN: true}
    validator: {validatorProg: a.ClicsValidator, validatorCmd: '{:validator} {:infile} '}
    sandbox-type: PC2_INTERNAL_SANDBOX
    """
    assert load(tmp_path, cases("secret/1") | {"problem.yaml": config}).problem.limits.time_s == 7

from decimal import Decimal

import pytest

from judgehost.contract.faults import PackageError
from judgehost.contract.grading import Grade, grade, max_score
from tests.contract.samples import CMS, judged, load, result


def task(folder, settings="", files=None):
    return load(folder, CMS | {"task.yaml": CMS["task.yaml"] + settings} | (files or {})).problem


def test_the_defaults(tmp_path):
    problem = task(tmp_path)
    assert (problem.name, problem.limits.time_s, problem.limits.memory_mib) == ("Addition", 1.5, 64)
    assert (problem.input_file, problem.output_file) == ("input.txt", "output.txt")
    assert (problem.comparison, problem.shown_samples()) == ("white-diff", ())
    assert grade(problem, judged(problem)).score == max_score(problem) == 100
    assert grade(problem, judged(problem, result("secret/001", "WA"))) == Grade("WA", 67, (67,))


def test_empty_file_names_mean_the_standard_streams(tmp_path):
    problem = task(tmp_path, "infile: ''\noutfile:")
    assert (problem.input_file, problem.output_file) == (None, None)


@pytest.mark.parametrize(
    ("settings", "gen", "subtasks"),
    [
        ("", "# ST: 30\n1 # a\n\n#ST:70\n#COPY: x\n3\n", (30, 35)),
        ("score_type: GroupMul\nscore_type_parameters: [[30, 1], [70, 2]]", None, (30, 18)),
        ("score_type: GroupMin\nscore_type_parameters: [[30, '00[01]'], [70, .*]]", None, (15, 35)),
        (
            "score_type: Sum\nscore_type_parameters: 0.25\nscore_precision: 2",
            None,
            (Decimal("0.5"),),
        ),
    ],
)
def test_score_types(tmp_path, settings, gen, subtasks):
    problem = task(tmp_path, settings, {"gen/GEN": gen, "check/checker": "binary"})
    halves = (result(f"secret/00{number}", fraction="0.5") for number in (1, 2))
    assert grade(problem, judged(problem, *halves)).subtasks == subtasks


def test_a_grader_limits_the_languages_and_a_checkers_source_is_preferred(tmp_path):
    names = (
        "sol/grader.cpp",
        "sol/add.h",
        "sol/solution.cpp",
        "check/checker",
        "check/checker.cpp",
    )
    package = load(tmp_path, CMS | dict.fromkeys(names, ""))
    problem, (checker,) = package.problem, package.problem.validators
    included = problem.included_for("cpp")
    assert [file.name for file in included.files] == ["grader.cpp", "add.h"]
    assert (included.main, included.submission_stem) == ("grader.cpp", "add")
    assert (problem.allows("cpp"), problem.allows("java")) == (True, False)
    assert (checker.language, checker.convention) == ("cpp", "cms")
    assert [solution.name for solution in package.checks.solutions] == ["solution.cpp"]


@pytest.mark.parametrize("stub", [None, ""])
def test_communication(tmp_path, stub):
    problem = task(tmp_path, "num_processes: 2", {"check/manager": "binary", "sol/stub.c": stub})
    assert (problem.manager.processes, problem.manager.fifo_arguments) == (2, stub is not None)
    assert [(it.name, it.executable) for it in problem.manager.program.files] == [("run", True)]
    assert problem.input_file is None


def test_output_only(tmp_path):
    problem = task(tmp_path, "output_only: True")
    assert (problem.output_only, problem.tests[2].output_name) == (True, "output_002.txt")
    assert [it.blob for it in problem.attachments] == [test.input for test in problem.tests]


@pytest.mark.parametrize(
    ("settings", "files", "cause"),
    [
        ("", {"output/output2.txt": None}, "output/output2.txt: is missing"),
        ("", {"gen/GEN": "1\n2\n"}, "is 3, but gen/GEN lists 2"),
        ("", {"gen/GEN": "1\n# ST: 100\n2\n3"}, "every test needs a subtask"),
        ("", {"check/checker.xyz": ""}, "in no known language"),
        ("score_type: GroupThreshold\nscore_type_parameters: []", {}, "not 'GroupThreshold'"),
        ("score_type: GroupMin\nscore_type_parameters: [[100, 4]]", {}, "among the 3"),
        ("output_only_testcases: 1", {}, "mix programs and submitted outputs"),
        ("infile: ../x", {}, "infile: expected a plain file name"),
        ("num_processes: 2", {}, "num_processes: is not a key"),
    ],
)
def test_faults(tmp_path, settings, files, cause):
    with pytest.raises(PackageError, match=cause):
        task(tmp_path, settings, files)

import pytest

from judgehost.contract.faults import PackageError
from judgehost.contract.grading import grade, subtask_maxima
from tests.contract.samples import POLYGON, POLYGON_XML, content, judged, load, result

GROUPS = {
    'n="2"': 'group="a" points="40"',
    'n="3"': 'group="b" points="60.0"',
    "<groups/>": """<groups><group name="a" points-policy="complete-group"/>
        <group name="b"><dependencies><dependency group="a"/></dependencies></group></groups>""",
}


def edited(changes):
    text = POLYGON_XML
    for old, new in changes.items():
        text = text.replace(old, new)
    return POLYGON | {"problem.xml": text}


def test_a_batch_problem(tmp_path):
    package = load(tmp_path, POLYGON)
    problem, (checker,) = package.problem, package.problem.validators
    assert (problem.name, problem.limits.time_s, problem.limits.memory_mib) == ("Sum", 1.5, 256)
    assert (problem.input_file, problem.output_file, problem.scoring) == (None, "sum.out", None)
    assert [test.name for test in problem.tests] == ["sample/01", "secret/02", "secret/03"]
    assert (checker.convention, len(checker.files)) == ("testlib", 2)
    tex, pdf = problem.statements
    assert content(package, tex.file.blob) == r"Add. \includegraphics[width=1cm]{english/a.png}"
    assert (pdf.format, [it.name for it in problem.statement_files]) == ("pdf", ["english/a.png"])
    assert package.checks.solutions[0].expectations[0].must_exceed


def test_an_interactive_problem_shows_only_the_statements_examples(tmp_path):
    files = edited({"<validators>": '<interactor><source path="i.cpp"/></interactor><validators>'})
    files |= {"i.cpp": "", "tests/02.a": None}
    assert load(tmp_path, files).problem.shown_samples() == ()
    examples = {"statements/english/example.01": "?", "statements/english/example.01.a": "!"}
    package = load(tmp_path, files | examples)
    assert content(package, package.problem.shown_samples()[0].output) == "!"


def test_points_and_dependencies(tmp_path):
    problem = load(tmp_path, edited(GROUPS)).problem
    assert subtask_maxima(problem) == (("ungrouped", 0), ("a", 40), ("b", 60))
    assert grade(problem, judged(problem, result("secret/03", score="15"))).score == 55
    assert grade(problem, judged(problem, result("secret/02", "WA"))).score == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (POLYGON | {"tests/03": None}, "Download the full package"),
        (POLYGON | {"files/check.cpp": None}, "the source of the checker is missing"),
        (edited({"</problem>": ""}), "cannot be read as XML"),
        (edited({"<problem>": '<!DOCTYPE p [<!ENTITY a "b">]><problem>'}), "cannot be read as XML"),
        (edited({"<judging": '<judging run-count="2"'}), "run_count: running a solution several"),
        (edited({"%02d.a": "%s"}), "expected a path such as"),
        (edited({">1500<": ">soon<"}), "time_limit: expected a number"),
        (edited(GROUPS | {'dependency group="a"': 'dependency group="b"'}), "on each other"),
        (edited(GROUPS | {'dependency group="a"': 'dependency group="c"'}), "has no tests"),
    ],
)
def test_faults(tmp_path, files, cause):
    with pytest.raises(PackageError, match=cause):
        load(tmp_path, files)

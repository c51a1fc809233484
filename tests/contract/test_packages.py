import zipfile

import pytest

from judgehost.contract import archives
from judgehost.contract.archives import open_package
from judgehost.contract.documents import DocumentError, read_document
from judgehost.contract.faults import PackageError
from judgehost.contract.packages import load_problem
from judgehost.contract.problem import Limits
from tests.packages import write_files, write_problem, zip_folder


def load(folder, files=None):
    return load_problem(write_problem(folder, files)).problem


def pairs(*names):
    return {f"data/{name}{extension}": "1\n" for name in names for extension in (".in", ".ans")}


def test_tests_are_in_the_formats_order(tmp_path):
    files = pairs("secret/a-1", "secret/a", "secret/2", "secret/10", "secret/3/x", "sample/z")
    files |= pairs("secret/.hidden", "invalid_inputs/1") | {"data/secret/a.desc": ""}
    assert [test.name for test in load(tmp_path, files).tests] == [
        *("sample/1", "sample/z", "secret/1", "secret/10", "secret/2", "secret/3/x"),
        *("secret/a", "secret/a-1"),
    ]


def test_groups_inherit_validator_flags(tmp_path):
    files = pairs("secret/g/1", "secret/h/1") | {
        "problem.yaml": "validator_flags: case_sensitive",
        "data/secret/testdata.yaml": "output_validator_flags: float_tolerance 1e-3",
        "data/secret/h/testdata.yaml": "output_validator_flags: space_change_sensitive",
    }
    assert [" ".join(test.validator_args) for test in load(tmp_path, files).tests] == [
        "case_sensitive",
        "case_sensitive float_tolerance 1e-3",
        "case_sensitive float_tolerance 1e-3",
        "case_sensitive space_change_sensitive",
    ]


@pytest.mark.parametrize(
    "files",
    [
        {".timelimit": "\ufeff2.5\r\n"},
        {".timelimit": None, "domjudge-problem.ini": "name = x\r\ntimelimit='2.5'\r\n"},
        {".timelimit": None, "domjudge-problem.ini": "timelimit = 2.5 ; was 3"},
        {".timelimit": None, "problem.yaml": "limits: {time_limit: 2.5}"},
    ],
)
def test_each_source_of_the_time_limit(tmp_path, files):
    assert load(tmp_path, files).limits == Limits(time_s=2.5)


def test_validators_as_a_file_a_folder_and_scripts(tmp_path):
    names = ("one.py", "two/main.cpp", "two/util.h", "zed/build")
    files = {f"output_validators/{name}": "" for name in names}
    problem = load(tmp_path, files | {"problem.yaml": "validation: custom\nvalidator_flags: any"})
    assert [(it.name, it.language, len(it.files)) for it in problem.validators] == [
        ("one.py", "python3", 1),
        ("two", "cpp", 2),
        ("zed", None, 1),
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"problem.yaml": "validation: custom"}, "holds no validator"),
        ({"data/testdata.yaml": "grading: custom"}, "custom graders"),
        ({"problem.yaml": "validator_flag: case_sensitive"}, "Did you mean validator_flags"),
        ({"problem.yaml": "limits: {memroy: 64}"}, "limits: memroy: .* Did you mean memory"),
        ({"problem.yaml": "limits: {memory: lots}"}, "limits: memory: expected a number of MiB"),
        ({"problem.yaml": "validator_flags: float_tolerance"}, "needs a number"),
        ({"problem.yaml": "validator_flags: float_tolerance 1 float_tolerance 2"}, "second time"),
        ({"problem.yaml": "limits: {time_limit: 2}"}, "disagree: 2 s in problem.yaml, 1 s in"),
        ({".timelimit": "nan"}, "expected a number of seconds"),
        ({"data/secret/2.ans": ""}, "data/secret/2.ans: has no .in file"),
        ({"data/secret/1.ans": "\ufeff3"}, "1.ans: starts with a byte-order mark"),
        (pairs("hidden/1"), "belongs in data/sample/ or data/secret/"),
        (dict.fromkeys(pairs("sample/1", "secret/1")), "data/secret: holds no tests"),
        ({"problem.yaml": b"name: caf\xe9"}, "problem.yaml: is not UTF-8"),
    ],
)
def test_what_would_judge_wrongly_is_refused_by_name(tmp_path, files, cause):
    with pytest.raises(PackageError, match=cause):
        load(tmp_path, files)


@pytest.mark.parametrize("zipped", [False, True])
def test_links_work_inside_the_package_and_nowhere_else(tmp_path, zipped):
    folder = write_problem(tmp_path / "p")

    def read():
        with open_package(zip_folder(folder, tmp_path / "p.zip") if zipped else folder) as opened:
            return load_problem(opened).problem

    (folder / "data/secret/again").symlink_to("../sample")
    tests = read().tests
    assert (tests[2].name, tests[2].input) == ("secret/again/1", tests[0].input)
    write_files(tmp_path, {"outside": "secret"})
    link = folder / "data/secret/link.in"
    for target, cause in (
        (tmp_path / "outside", "leaves the"),
        ("..", "holds it"),
        ("x", "nothing"),
    ):
        link.symlink_to(target)
        with pytest.raises(PackageError, match=cause):
            read()
        link.unlink()


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "/escaped"])
def test_a_zip_cannot_write_outside(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr(name, "x")
    with pytest.raises(PackageError, match="outside the package"), open_package(tmp_path / "p.zip"):
        pass


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "RATIO_BINDS_FROM_BYTES", 1 << 20)
    bomb = zip_folder(write_files(tmp_path / "p", {"zeros": bytes(2 << 20)}), tmp_path / "p.zip")
    with pytest.raises(PackageError, match="more than 200 to 1"), open_package(bomb):
        pass


def test_scalars_stay_as_they_were_written(tmp_path):
    text = "a: &a {x: 5:00:00, y: 007}\nb: {<<: *a, y: no, z: ~, q: 'null'}"
    assert read_document(write_files(tmp_path, {"f.yaml": text}) / "f.yaml") == {
        "a": {"x": "5:00:00", "y": "007"},
        "b": {"x": "5:00:00", "y": "no", "z": None, "q": "null"},
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.yaml", "[" * 100_000),
        ("f.json", "[" * 100_000),
        ("f.yaml", "&a [*a]"),
        ("f.yaml", "- &n0 x\n" + "".join(f"- &n{n + 1} [*n{n}, *n{n}]\n" for n in range(60))),
    ],
    ids=["deep yaml", "deep json", "loop", "doubling"],
)
def test_endless_documents_are_refused(tmp_path, name, text):
    with pytest.raises(DocumentError, match=r"nested too deeply|nesting depth|aliases"):
        read_document(write_files(tmp_path, {name: text}) / name)


def test_a_zip_with_too_many_files_is_refused(tmp_path):
    archive = zip_folder(write_files(tmp_path / "p", {"a": "", "b": ""}), tmp_path / "p.zip")
    with pytest.raises(PackageError, match="more than 1 files"), open_package(archive, 1):
        pass

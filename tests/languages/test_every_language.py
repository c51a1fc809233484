"""Each language of the table, in each real sandbox."""

import threading
from pathlib import Path

import pytest
import yaml

from judgehost.contract.languages import all_languages
from tests.judgehost.problems import judged, problem, solution

pytestmark = pytest.mark.languages

PROGRAMS = yaml.load(Path(__file__).with_name("programs.yaml").read_text(), yaml.CSafeLoader)
ONE_TEST = [(b"20 22\n", b"42\n")]
NOT_FOR_THE_KNOWN_GOOD = {"ads", "mjs"}  # a specification, and a module that has no `require`


def name_of(language):
    """So that `-k lang_c_` picks C alone."""
    return f"lang_{language.id}_"


@pytest.fixture(params=all_languages().values(), ids=name_of)
def language(request):
    return request.param


def expect(verdicts, judge, language, files, entry_point=None, **limits):
    if isinstance(files, str):
        files = {language.known_good.name: files}
    files = {name: it.encode() if isinstance(it, str) else it for name, it in files.items()}
    against = problem(ONE_TEST, **{"time_s": 20, "memory_mib": 512} | limits)
    verdict, report = judged(judge, solution(language.id, files, entry_point), against)
    assert verdict in verdicts.split(), report
    return report


def test_accepted_with_an_odd_name_byte_order_mark_crlf_and_latin_1(judge, language):
    style = PROGRAMS[language.id]["comment"]
    comment = (style if "{}" in style else style + " {}").format("café").encode("latin-1")
    source = b"\xef\xbb\xbf" + language.known_good.source.encode() + comment + b"\n"
    files = {f"1-a.b_test.{language.extensions[0]}": source.replace(b"\n", b"\r\n")}
    report = expect("AC", judge, language, files, memory_mib=256)
    assert any(character.isdigit() for character in report.toolchain)
    assert (judge.toolchains.startup(language.id).cpu_s > 0) == language.has_runtime


def test_each_other_extension(judge, language):
    stem = Path(language.known_good.name).stem
    for extension in set(language.extensions[1:]) - NOT_FOR_THE_KNOWN_GOOD:
        expect("AC", judge, language, {f"{stem}.{extension}": language.known_good.source})


def test_compile_error(judge, language):
    report = expect("CE", judge, language, PROGRAMS[language.id].get("CE", "x )( ].\n"))
    assert report.compile_output.strip()


def test_run_time_error(judge, language):
    expect("RTE", judge, language, PROGRAMS[language.id]["RTE"])


def test_time_limit(judge, language):
    report = expect("TLE", judge, language, PROGRAMS[language.id]["TLE"], time_s=0.3)
    assert report.tests[0].cpu_s > 0.3 or report.tests[0].wall_s > 1.9


def test_running_out_of_memory(judge, language):
    expect("MLE RTE", judge, language, PROGRAMS[language.id]["memory"], memory_mib=256)


@pytest.mark.parametrize(
    "language",
    [it for it in all_languages().values() if "garbage" in PROGRAMS[it.id]],
    ids=name_of,
)
def test_garbage_is_collected_before_the_limit(judge, language):
    expect("AC", judge, language, PROGRAMS[language.id]["garbage"], memory_mib=128)


def test_deep_recursion(judge, language):
    expect("AC", judge, language, PROGRAMS[language.id]["deep"], memory_mib=1024)


def test_several_files(judge, language):
    expect("AC", judge, language, PROGRAMS[language.id]["several"])


@pytest.mark.parametrize(
    "language",
    [it for it in all_languages().values() if it.entry_point_name],
    ids=name_of,
)
def test_entry_point_is_obeyed_and_never_guessed(judge, language):
    files = PROGRAMS[language.id]["choice"]
    expect("AC", judge, language, files, "good")
    assert "Cannot tell" in expect("CE", judge, language, files).compile_output


@pytest.mark.parametrize("start", ["main", "initialization(main)", "initialization(main, main)"])
def test_prolog_starts_once(judge, start):
    expect("AC", judge, all_languages()["prolog"], f"main :- writeln(42).\n:- {start}.\n")


def test_kotlin_compiles_with_its_class_archive(judge):
    kotlin = all_languages()["kotlin"]
    with judge.on_slot(threading.Event()) as context:
        judge.compiler.prebuilt.build_all(context, kotlin)
        assert judge.compiler.prebuilt.shortcuts(context, kotlin, {}).folders
    expect("AC", judge, kotlin, "fun main() = print(6 * 7)")


def test_scala_2_syntax_is_accepted(judge):
    source = "object A { def main(args: Array[String]) { print(42) } }"
    assert expect("AC", judge, all_languages()["scala"], source).compile_output == ""

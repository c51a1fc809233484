"""Languages, entry points and the rules that decide a verdict."""

import pytest

from judgehost.contract.grading import run_verdict
from judgehost.contract.languages import CORE_LANGUAGES, choose_languages
from tests.judgehost.problems import SUM_C, SUM_PY, judged, problem, solution

JAVA_MAIN = """public static void main(String[] args) {
    java.util.Scanner in = new java.util.Scanner(System.in);
    System.out.println(in.nextInt() + in.nextLong() + 0L * 123456789012L);
}"""
JAVA_WRONG_MAIN = "public static void main(String[] args) {}"


@pytest.mark.parametrize("language", choose_languages(CORE_LANGUAGES), ids=lambda it: it.id)
def test_byte_order_mark_crlf_and_latin_1_comments(judge, language):
    comment = b"#" if language.conventions == "python" else b"//"
    source = b"\xef\xbb\xbf" + comment + b" caf\xe9\n" + language.known_good.source.encode()
    files = {language.known_good.name: source.replace(b"\n", b"\r\n")}
    verdict, report = judged(judge, solution(language.id, files))
    assert verdict == "AC", report
    assert report.toolchain == judge.toolchains.offered()[language.id] != ""


@pytest.mark.parametrize(
    ("files", "entry_point", "expected"),
    [
        ({"a.java": f"package x.y; public class Sum {{ {JAVA_MAIN} }}"}, "a", "AC"),
        ({"a.java": f"class Helper {{}} class Hidden {{ {JAVA_MAIN} }}"}, None, "AC"),
        ({"B.java": f"class A {{ {JAVA_WRONG_MAIN} }} class B {{ {JAVA_MAIN} }}"}, None, "AC"),
        ({"A.java": f"class A {{ {JAVA_WRONG_MAIN} }} class B {{ {JAVA_MAIN} }}"}, "B", "AC"),
        ({"C.java": f"class A {{ {JAVA_MAIN} }} class B {{ {JAVA_MAIN} }}"}, None, "CE"),
    ],
)
def test_java_main_class(judge, files, entry_point, expected):
    files = {name: source.encode() for name, source in files.items()}
    verdict, report = judged(judge, solution("java", files, entry_point))
    assert verdict == expected, report


def test_python_starts_in_the_file_that_no_other_imports(judge):
    files = {"a.py": b"def solve():\n    " + SUM_PY, "b.py": b"from a import solve\nsolve()\n"}
    assert judged(judge, solution("cpython3", files))[0] == "AC"


def test_source_with_another_extension(judge):
    assert judged(judge, solution("c", {"sum.txt": SUM_C}))[0] == "AC"


def test_judging_stops_at_the_first_failing_test(judge):
    against = problem([(b"1 2", b"3"), (b"1 2", b"4"), (b"1 2", b"3")])
    _, report = judged(judge, solution("c", {"a.c": SUM_C}), against)
    assert [(test.verdict, test.output) for test in report.tests] == [("AC", ""), ("WA", "3\n")]


def test_input_and_output_are_not_charged_as_memory(judge):
    copy = b"""#include <unistd.h>
    char block[65536];
    int main() { for (int size; (size = read(0, block, 65536));) write(1, block, size); }"""
    data = b"123456789\n" * 4_000_000
    against = problem([(data, data)], memory_mib=16, output_mib=64)
    verdict, report = judged(judge, solution("c", {"a.c": copy}), against)
    assert verdict == "AC"
    assert report.tests[0].memory_kib < 8 << 10


@pytest.mark.parametrize(("size", "expected"), [(1 << 20, "AC"), ((1 << 20) + 1, "OLE")])
def test_output_limit_is_exact(judge, size, expected):
    source = b"print('3'.ljust(%d), end='')" % size
    assert (
        judged(judge, solution("cpython3", {"a.py": source}), problem([(b"", b"3")]))[0] == expected
    )


def test_order_of_verdicts_within_a_test():
    causes = ["over_cpu_limit", "out_of_memory", "over_wall_limit", "over_output_limit", "bad_exit"]
    verdicts = [
        run_verdict(**{cause: index >= first for index, cause in enumerate(causes)})
        for first in range(6)
    ]
    assert verdicts == ["TLE", "MLE", "TLE", "OLE", "RTE", None]

"""Debian's own numpy and scipy. tests/judgehost/test_libraries.py has the rules."""

import threading

import msgspec
import pytest

from judgehost.contract.languages import all_languages
from judgehost.offers import Offers
from tests.judgehost.problems import judged, problem, solution

pytestmark = pytest.mark.languages

SOLVES = b"""
import scipy.linalg, scipy.sparse.csgraph
print(round(scipy.linalg.solve([[1]], [sum(map(int, input().split()))])[0]))
"""
SUMS = b"import numpy\nprint(numpy.array(input().split(), dtype=int).sum())"
SORTS = b"from sortedcontainers import SortedList as L\nprint(sum(L(map(int, input().split()))))"


@pytest.mark.parametrize(
    ("language", "source", "libraries", "expected"),
    [
        ("cpython3", SUMS, ("numpy",), "AC"),
        ("cpython3", SUMS, (), "RTE"),
        ("cpython3", SOLVES, ("scipy",), "AC"),
        ("cpython3", SOLVES, ("numpy",), "RTE"),
        ("python3", SORTS, ("sortedcontainers",), "AC"),
        ("python3", SORTS, (), "RTE"),
    ],
    ids=lambda it: "" if isinstance(it, bytes) else str(it),
)
def test_only_the_allowed_libraries_can_be_imported(judge, language, source, libraries, expected):
    submitted = msgspec.structs.replace(solution(language, {"a.py": source}), libraries=libraries)
    verdict, report = judged(judge, submitted, problem(time_s=30))
    assert verdict == expected, report


def test_a_library_built_for_cpython_is_not_offered_for_pypy(judge):
    pythons = [all_languages()["python3"], all_languages()["cpython3"]]
    offers = Offers(judge, pythons, threading.Event())
    offers.refresh()
    assert {"numpy", "scipy", "sortedcontainers"} <= set(offers.libraries()["cpython3"])
    assert "numpy" not in offers.libraries()["python3"]

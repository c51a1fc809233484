"""Third-party libraries, with a folder of the test's own as the host's site-packages."""

import shutil
import tempfile
import threading
from pathlib import Path

import msgspec
import pytest

from judgehost.contract.languages import all_languages
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.offers import Offers
from tests.judgehost.problems import SUM_C, SUM_PY, judged, solution

INSTALLED = {
    "adder/__init__.py": "import loaded\ndef late():\n    import declared\n",
    "adder-1.dist-info/METADATA": "Name: adder\nRequires-Dist: De.clared (>=1)\n",
    "adder-1.dist-info/top_level.txt": "adder\n",
    "de_clared-1.dist-info/METADATA": "Name: de-clared\n",
    "de_clared-1.dist-info/RECORD": "declared.py,,\n",
    "declared.py": "",
    "loaded.py": "",
    "stray/__init__.py": "",
    "broken.py": "raise ImportError",
}


@pytest.fixture(scope="module")
def python():
    """A CPython that takes the folder for its only site-packages."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))  # a box has a /tmp of its own
    site = folder / "site"
    for name, text in INSTALLED.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    (folder / "sitecustomize.py").write_text(
        f"import site, sys\nsys.path.append('{site}')\nsite.getsitepackages = lambda: ['{site}']"
    )
    (folder / "python").write_text(f'#!/bin/sh\nPYTHONPATH={folder} exec python3 "$@"')
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    language = msgspec.structs.replace(
        all_languages()["cpython3"],
        id="own_python",
        run=(f"{folder}/python", "/box/{entry_point}"),
        folders=(str(folder),),
        library_folders=(str(site),),
        libraries=("adder", "broken", "absent"),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(all_languages(), language.id, language)
        yield language
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def own_judge(sandbox, tmp_path_factory):
    with open_folders(tmp_path_factory.mktemp("libraries")) as folders:
        yield Judge(sandbox, folders)


@pytest.mark.parametrize(
    ("start", "libraries", "expected"),
    [
        ("import adder; adder.late()", ("adder",), "AC"),
        ("import adder", (), "RTE"),
        ("import stray", ("adder",), "RTE"),
        ("import sys; open(sys.path[-1] + '/stray/__init__.py')", ("adder",), "RTE"),
        ("", ("broken",), "JE"),
        ("", ("absent",), "JE"),
        ("", ("stray",), "JE"),
    ],
)
def test_a_program_sees_only_its_libraries(own_judge, python, start, libraries, expected):
    submitted = solution(python.id, {"a.py": start.encode() + b"\n" + SUM_PY})
    verdict, report = judged(own_judge, msgspec.structs.replace(submitted, libraries=libraries))
    assert verdict == expected, report
    assert python.id in own_judge.toolchains.offered()


def test_a_host_offers_the_libraries_that_import(own_judge, python):
    offers = Offers(own_judge, [python], threading.Event())
    offers.refresh()
    assert offers.libraries() == {python.id: ("adder",)}


def test_a_language_without_libraries_ignores_them(own_judge):
    submitted = msgspec.structs.replace(solution("c", {"a.c": SUM_C}), libraries=("numpy",))
    assert judged(own_judge, submitted)[0] == "AC"

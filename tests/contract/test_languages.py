"""The table of languages, and a site's additions to it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from judgehost.contract.commands import flags_at
from judgehost.contract.languages import (
    SITE_VARIABLE,
    all_languages,
    choose_languages,
    guess_language,
    read_languages,
)
from judgehost.contract.settings import SettingsError

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/languages.md").read_text()


def with_site_file(tmp_path, text):
    (tmp_path / "site.yaml").write_text(text)
    return read_languages(tmp_path / "site.yaml")


def test_the_documented_site_file_overrides_and_adds(tmp_path):
    languages = with_site_file(tmp_path, re.search(r"(?s)```yaml\n(.*?)```", PAGE)[1])
    assert "-std=gnu++17" in flags_at(languages["cpp"], "g++ 14.2.0")
    assert languages["cpp"].prebuilt == all_languages()["cpp"].prebuilt
    assert list(languages) == [*all_languages(), "bash"]
    assert languages["bash"].has_runtime is True


def test_the_table_passes_the_checks_of_a_site_file():
    assert read_languages(ROOT / "judgehost/contract/languages.yaml") == all_languages()


def test_every_language_is_documented_and_has_test_programs():
    programs = yaml.load((ROOT / "tests/languages/programs.yaml").read_text(), yaml.CSafeLoader)
    assert list(programs) == list(all_languages())
    assert [it for it in all_languages() if f"| `{it}` |" not in PAGE] == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("cpp: {}", "Expected `array`"),
        ("- id: [", "line"),
        ("- {id: cpp, flag: []}", "cpp: .*unknown field `flag`"),
        ("- {id: zig}", "zig: .*missing required field `name`"),
        ("- {name: Zig}", "entry 1: .*`id`"),
        ("- {id: c, run: []}", "c: .*run"),
        ("- {id: c, flags: ['{heap}']}", "may use only .*heap_mib"),
        ("- {id: c, main_pattern: '('}", "no regular expression"),
        ("- {id: c, flags_since: {new: []}}", "flags_since"),
        ("- {id: c, folders: [/]}", "folder"),
        ("- {id: c, extensions: [h]}", "none of the extensions"),
    ],
)
def test_a_bad_site_file_is_explained(tmp_path, text, fault):
    with pytest.raises(SettingsError, match=f"site.yaml: .*{fault}"):
        with_site_file(tmp_path, text)


def test_the_judgehost_refuses_a_missing_site_file(tmp_path):
    environment = os.environ | {SITE_VARIABLE: str(tmp_path / "gone.yaml")}
    command = [sys.executable, "-m", "judgehost", "run"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, "gone.yaml: cannot be read" in done.stderr) == (2, True)


def test_choosing_languages():
    assert [it.id for it in choose_languages("java, c")] == ["c", "java"]
    assert len(choose_languages("")) == len(all_languages()) >= 20
    with pytest.raises(SettingsError, match="No language cobol"):
        choose_languages(["c", "cobol"])


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["a.pl"], "perl"),
        ({"a.pl": b"use strict; # :-)\nprint(1) # :-)\n"}, "perl"),
        ({"a.pl": b"% sum\nmain :-\n  read(A)."}, "prolog"),
        ({"a.pl": b"fact(1).", "b.pl": b":- initialization(main)."}, "prolog"),
        ({"a.py": b"import sys"}, "python3"),
        ({"a.py": b"import sys\nimport numpy as np"}, "cpython3"),
        (["a.C", "a.h"], "cpp"),
        (["a.rs", "a.go"], None),
    ],
)
def test_guess(sources, expected):
    assert getattr(guess_language(sources), "id", None) == expected


def test_guess_stays_among_those_allowed():
    assert guess_language({"a.py": b"import numpy"}, choose_languages("python3")).id == "python3"


@pytest.mark.parametrize(
    ("version", "standard"),
    [
        ("g++ (Debian 12.2.0-14+deb12u1) 12.2.0", "-std=gnu++20"),
        ("g++ (GCC) 9.5.0", "-std=gnu++20"),
        ("g++-14 (Debian 14.2.0-19) 14.2.0", "-std=gnu++23"),
    ],
)
def test_flags_fit_the_version(version, standard):
    flags = flags_at(all_languages()["cpp"], version)
    assert [it for it in flags if it.startswith("-std")][-1] == standard

"""Whatever makes compiling faster leaves the program as it was."""

import re
import threading
from contextlib import closing

import msgspec
import pytest

from judgehost import toolchains
from judgehost.config import Settings
from judgehost.context import new_context
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import Limits
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.programs import building
from judgehost.programs.building import Build, CompileError
from judgehost.programs.compiler import Compiler
from judgehost.programs.prebuilt import PrebuiltFiles, first_include
from judgehost.sandbox.choice import open_sandbox
from judgehost.sandbox.interface import SandboxError
from tests.judgehost.problems import SUM_C, judged, solution

LIMITS = Limits(time_s=1)
C, JAVA = all_languages()["c"], all_languages()["java"]
# Assembly shows any change of meaning, and needs no linker.
TO_ASSEMBLY = msgspec.structs.replace(
    all_languages()["cpp"], compile=("g++", "{flags}", "-S", "{sources}")
)
EVERYTHING = b"#include <bits/stdc++.h>\n"
MAIN = b"signed main() { std::vector<int> v(9); int n; std::cin >> n; return v[n] + sizeof n; }\n"


@pytest.fixture(scope="module", autouse=True)
def no_package_database():
    """Anything installed on this machine meanwhile would count as an upgrade."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("judgehost.programs.commands._PACKAGE_DATABASES", [])
        yield


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    with open_folders(tmp_path_factory.mktemp("compiling")) as opened:
        yield opened


@pytest.fixture(scope="module")
def context(folders):
    with (
        closing(open_sandbox(Settings())) as sandbox,
        new_context(sandbox, folders.work, threading.Event()) as opened,
    ):
        yield opened


@pytest.fixture(scope="module")
def warm(context, folders):
    compiler = Compiler(folders.prebuilt, folders.work)
    compiler.prebuilt.build_all(context, TO_ASSEMBLY)
    return compiler


@pytest.fixture
def commands(monkeypatch):
    """Those of the builds that really ran."""
    seen, real = [], building.run_build

    def recorded(context, language, files, command, *more):
        seen.append(" ".join(command))
        return real(context, language, files, command, *more)

    monkeypatch.setattr(building, "run_build", recorded)
    return seen


def instructions(build):
    """Less the numbers of local labels, which count the compiler's own objects."""
    files = sorted(build.executable.folder.glob("*.s"))
    return [re.sub(r"\.L[A-Z]*\d+", ".L", path.read_text()) for path in files]


WITH_A_HEADER = {
    "comments": {"a.cpp": b"/* a\n * b */ // c\r\n" + EVERYTHING * 2 + MAIN},
    "macro": {"a.cpp": EVERYTHING + b"#define int long long\n" + MAIN},
    "pragma": {"a.cpp": EVERYTHING + b'#pragma GCC optimize("O3,unroll-loops")\n' + MAIN},
    "debug": {"a.cpp": EVERYTHING + b"#define _GLIBCXX_DEBUG\n#include <vector>\n" + MAIN},
    "iostream": {"a.cpp": b"#include <iostream>\n#include <vector>\n#include <iostream>\n" + MAIN},
    "two files": {"a.cpp": EVERYTHING + MAIN, "b.cpp": EVERYTHING + b"std::string s;"},
}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(files, id=name, marks=() if name == "iostream" else pytest.mark.full)
        for name, files in WITH_A_HEADER.items()
    ],
)
def test_a_precompiled_header_gives_the_same_code(context, warm, commands, files):
    fast = warm.build(context, TO_ASSEMBLY, files, None, LIMITS)
    assert ["/prebuilt" in command for command in commands] == [True]
    plain = Build.of_sources(context, TO_ASSEMBLY, files, None, LIMITS)
    assert instructions(fast) == instructions(plain) != []


def test_the_compiler_really_reads_the_precompiled_header(context, warm):
    files = {"a.cpp": EVERYTHING}
    shortcuts = warm.prebuilt.shortcuts(context, TO_ASSEMBLY, files)
    listing = shortcuts._replace(flags=(*shortcuts.flags, "-H"))
    output = Build.of_sources(context, TO_ASSEMBLY, files, None, LIMITS, listing).output
    assert output.startswith("! /prebuilt/bits/stdc++.h.gch")


@pytest.mark.parametrize(
    "before",
    [
        b'#pragma GCC optimize("O3")\n',
        b'#pragma GCC target("avx2")\n',
        b"#define _GLIBCXX_DEBUG\n",
        b"#define int long long\n",
        b"/* a */ #define NDEBUG /* b */\n",
        b"// a\r#define NDEBUG\n",
        b"/* *\\\n/\n#define NDEBUG\n/* */\n",
        b"// the next line is in this comment \\\n",
        b'#include "own.h"\n',
        b"#include <cassert>\n",
        b"#if 0\n",
        b"int x;\n",
    ],
)
def test_anything_before_the_include_rules_the_header_out(context, warm, before):
    for files in (
        {"a.cpp": before + EVERYTHING},
        {"a.cpp": EVERYTHING, "b.cpp": before + EVERYTHING},
    ):
        assert not warm.prebuilt.shortcuts(context, TO_ASSEMBLY, files).folders


def test_a_long_run_of_comments_is_scanned():
    assert first_include(b"/**/ //\n" * 30_000 + EVERYTHING) == "bits/stdc++.h"


def test_only_the_plain_command_rejects(context, tmp_path, commands):
    broken_linker = msgspec.structs.replace(C, flags_if_found={"/usr": ("-fuse-ld=none",)})
    compiler = Compiler(tmp_path, tmp_path)
    assert compiler.build(context, broken_linker, {"a.c": SUM_C}, None, LIMITS).output == ""
    with pytest.raises(CompileError, match="undeclared"):
        compiler.build(context, broken_linker, {"a.c": b"int a = b;"}, None, LIMITS)
    assert ["-fuse-ld" in command for command in commands] == [True, False] * 2


@pytest.mark.full
def test_javac_gives_the_same_classes_with_its_archive(context, warm, commands):
    warm.prebuilt.build_all(context, JAVA)
    files = {JAVA.known_good.name: JAVA.known_good.source.encode()}
    builds = [it(context, JAVA, files, None, LIMITS) for it in (warm.build, Build.of_sources)]
    assert ["SharedArchiveFile" in command for command in commands] == [True, False]
    assert (
        len({(it.output, (it.executable.folder / "Sum.class").read_bytes()) for it in builds}) == 1
    )


def test_prebuilt_files_come_when_missed_outlast_the_host_and_are_checked(context, tmp_path):
    recipe = {"files": {"a": "text"}, "build": ["cp", "a", "b"], "flags": ["-DFAST"]}
    language = msgspec.convert(msgspec.to_builtins(C) | {"prebuilt": [recipe]}, type(C))

    def offered(host):
        return host.shortcuts(context, language, {"a.c": SUM_C}).folders

    first = PrebuiltFiles(tmp_path)
    assert [bool(offered(first)) for _ in range(5)] == [False] * 3 + [True] * 2
    (offered(PrebuiltFiles(tmp_path))["/prebuilt"] / "b").write_text("damage")
    assert not offered(PrebuiltFiles(tmp_path))


def test_cache_answers_only_for_the_same_sources_command_and_limits(context, tmp_path, commands):
    compiler = Compiler(tmp_path, tmp_path)
    same = (C, {"a.c": SUM_C}, None, LIMITS)
    others = [
        (C, {"b.c": SUM_C}, None, LIMITS),
        (C, {"a.c": SUM_C + b"\n"}, None, LIMITS),
        (msgspec.structs.replace(C, flags=("-O0",)), {"a.c": SUM_C}, None, LIMITS),
        (C, {"a.c": SUM_C}, None, Limits(time_s=1, compilation_memory_mib=512)),
    ]
    builds = [compiler.build(context, *request) for request in (same, *others, same)]
    assert len(commands) == 1 + len(others)
    assert (builds[0].executable.folder / ".main").samefile(builds[-1].executable.folder / ".main")


def test_cache_is_bounded_and_a_build_in_use_survives_eviction(context, tmp_path):
    compiler = Compiler(tmp_path, tmp_path, cache_bytes=2 << 20)
    builds = [compiler.build(context, C, {f"{n}.c": SUM_C}, None, LIMITS) for n in range(5)]
    assert 0 < sum(it.stat().st_size for it in tmp_path.rglob(".main")) <= 2 << 20
    assert all((build.executable.folder / ".main").is_file() for build in builds)


@pytest.mark.parametrize("fault", [CompileError, SandboxError])
def test_cache_keeps_no_failure(context, tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    compiler = Compiler(tmp_path, tmp_path)
    with monkeypatch.context() as patch, pytest.raises(fault):
        patch.setattr(building, "run_build", fail)
        compiler.build(context, C, {"a.c": SUM_C}, None, LIMITS)
    assert compiler.build(context, C, {"a.c": SUM_C}, None, LIMITS).output == ""


def test_an_upgrade_changes_the_version_and_empties_the_cache(
    context, folders, tmp_path, monkeypatch, commands
):
    database = tmp_path / "status"
    monkeypatch.setattr("judgehost.programs.commands._PACKAGE_DATABASES", [str(database)])
    judge, right = Judge(context.sandbox, folders), solution("c", {"a.c": SUM_C})
    before = judged(judge, right)[1].toolchain
    monkeypatch.setattr(toolchains, "read_version", lambda *_: "newer")
    assert judged(judge, right)[1].toolchain == before
    database.write_text("upgraded")
    assert judged(judge, right)[1].toolchain == judge.toolchains.offered()["c"] == "newer"
    assert sum("./a.c" in command for command in commands) == 2

"""The host's trouble never becomes the team's verdict."""

import errno
import io
import os
import shutil
import tarfile
import threading
import time
from types import SimpleNamespace

import msgspec
import pytest

from judgehost.cache import BlobCache, DamagedBlobError
from judgehost.contract.languages import all_languages
from judgehost.folders import open_folders
from judgehost.judge import Judge
from judgehost.offers import Offers
from judgehost.programs.building import unpack
from judgehost.sandbox.capture import Sink
from judgehost.sandbox.interface import SandboxError
from tests.judgehost.problems import SUM_C, blob, download, judged, problem, solution

RIGHT = solution("c", {"a.c": SUM_C})


@pytest.fixture
def own_judge(sandbox, tmp_path):
    with open_folders(tmp_path) as folders:
        judge = Judge(sandbox, folders)
        assert judged(judge, RIGHT)[0] == "AC"
        yield judge


@pytest.mark.parametrize(
    "damage", [{"compile": ("false",)}, {"compile": ("no-such-compiler",)}, {"run": ("false",)}]
)
def test_broken_toolchain_is_withdrawn_until_it_works(own_judge, monkeypatch, damage):
    with monkeypatch.context() as patch:
        patch.setitem(all_languages(), "c", msgspec.structs.replace(all_languages()["c"], **damage))
        assert judged(own_judge, RIGHT)[0] == "JE"
    assert (own_judge.toolchains.offered(), list(own_judge.toolchains.withdrawn())) == ({}, ["c"])
    Offers(own_judge, [all_languages()["c"]], threading.Event()).refresh()
    assert (list(own_judge.toolchains.offered()), own_judge.toolchains.withdrawn()) == (["c"], {})


def test_limits_that_no_program_can_meet_give_no_verdict_and_withdraw_nothing(own_judge):
    verdict, report = judged(own_judge, RIGHT, problem(compilation_memory_mib=2))
    assert (verdict, "this problem's limits" in report.reason) == ("JE", True)
    assert "c" in own_judge.toolchains.offered()


def test_full_disk_withdraws_the_language(own_judge, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Sink, "write", write)
    assert judged(own_judge, RIGHT)[0] == "JE"
    assert "No space left" in own_judge.toolchains.withdrawn()["c"]


def test_strict_umask_changes_nothing(sandbox, tmp_path):
    previous = os.umask(0o077)
    try:
        with open_folders(tmp_path) as folders:
            assert judged(Judge(sandbox, folders), RIGHT)[0] == "AC"
    finally:
        os.umask(previous)


def test_cache_replaces_a_changed_file(tmp_path):
    cache, wanted = BlobCache(tmp_path, tmp_path), blob(b"content")
    path = cache.path(wanted, download)
    assert cache.path(wanted, download=None) == BlobCache(tmp_path, tmp_path).path(wanted, None)
    path.chmod(0o644)
    path.write_bytes(b"damage")
    assert cache.path(wanted, download).read_bytes() == b"content"


def test_cache_keeps_nothing_of_a_damaged_download(tmp_path):
    with pytest.raises(DamagedBlobError):
        BlobCache(tmp_path, tmp_path).path(blob(b"content"), lambda _, file: file.write(b"other"))
    assert list(tmp_path.iterdir()) == []


def test_only_abandoned_work_is_removed(tmp_path):
    with open_folders(tmp_path) as first:
        abandoned = first.work.with_name("work-abandoned")
        abandoned.mkdir()
        with open_folders(tmp_path):
            assert (first.work.exists(), abandoned.exists()) == (True, False)


def archive_of(name, kind):
    member, archive = tarfile.TarInfo(name), io.BytesIO()
    member.type, member.linkname = kind, "target"
    with tarfile.open(fileobj=archive, mode="w") as writer:
        writer.addfile(member, io.BytesIO())
    return io.BytesIO(archive.getvalue())


def test_a_build_yields_only_regular_files_inside_its_folder(tmp_path):
    (built := tmp_path / "built").mkdir()
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        unpack(archive_of("special", kind), built)
    with pytest.raises(SandboxError):
        unpack(archive_of("../outside", tarfile.REGTYPE), built)
    assert list(tmp_path.rglob("*")) == [built]


def test_a_short_disk_evicts_what_was_unused_the_longest(tmp_path, monkeypatch):
    cache, blobs = BlobCache(tmp_path, tmp_path), [blob(bytes([n]) * 4096) for n in range(5)]
    paths = [cache.path(it, download) for it in blobs[:4]]
    for hours, path in zip((4, 3, 2), paths, strict=False):
        os.utime(path, ns=(time.time_ns() - hours * 3600 * 10**9, path.stat().st_mtime_ns))
    cache.path(blobs[0], download=None)
    disk = SimpleNamespace(total=100_000, free=10_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    assert not cache.has_spare_room(blobs[4])
    cache.path(blobs[4], download)
    assert [it.exists() for it in paths] == [True, False, True, True]
    disk.free = 0
    cache.make_room()
    assert [it.exists() for it in paths] == [True, False, False, True]

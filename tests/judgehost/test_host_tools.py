"""`judgehost check` and `tune`, on a made-up /proc and /sys. The guest tests tune a real kernel."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from judgehost.cli import main
from judgehost.host import commands, tuning
from judgehost.host.inspection import inspect_kernel
from judgehost.host.knobs import CPUS, KNOBS
from judgehost.host.topology import physical_cores
from judgehost.host.trials import rate_times

SHIPPED = Path(__file__).parents[2] / "isolate-config"
HUGE_PAGES = "sys/kernel/mm/transparent_hugepage"
SWAPS = "Filename Type Size Used Priority\n"
LAPTOP = {
    "proc/sys/kernel/randomize_va_space": "2",
    "proc/sys/kernel/core_pattern": "|/usr/share/apport/apport -p%p -- %E",
    "proc/swaps": SWAPS + "/swap\\040file file 9 0 -2\n/dev/zram0 partition 9 0 100",
    f"{HUGE_PAGES}/enabled": "madvise",
    f"{HUGE_PAGES}/hugepages-64kB/enabled": "always",
    f"{HUGE_PAGES}/hugepages-2048kB/enabled": "always [inherit] madvise never",
    f"{CPUS}/cpufreq/policy0/scaling_governor": "powersave",
    f"{CPUS}/cpufreq/policy1/scaling_governor": "schedutil",
    f"{CPUS}/cpufreq/policy2/scaling_governor": "performance",
    f"{CPUS}/intel_pstate/no_turbo": "0",
    f"{CPUS}/smt/control": "on",
    **{f"{CPUS}/cpu{cpu}/topology/thread_siblings_list": "0-1" for cpu in (0, 1)},
    "sys/devices/cpu_atom/cpus": "2-3",
}
# Stands in for both swapon and swapoff.
SWAP_TOOL = """#!{python} -S
import pathlib, sys
table = pathlib.Path({table!r})
device = sys.argv[-1].replace(" ", r"\\040")
rows = [row for row in table.read_text().splitlines() if row.split()[0] != device]
if sys.argv[0].endswith("swapon"):
    kind = "partition" if device.startswith("/dev/") else "file"
    rows.insert(1, f"{{device}} {{kind}} 9 0 {{sys.argv[2] if sys.argv[1] == '-p' else -2}}")
table.write_text("".join(row + "\\n" for row in rows))
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


def state(root):
    files = (it for top in ("proc", "sys") for it in (root / top).rglob("*") if it.is_file())
    return {str(file.relative_to(root)): file.read_text() for file in files}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    write(tmp_path, LAPTOP)
    tool = SWAP_TOOL.format(python=sys.executable, table=str(tmp_path / "proc/swaps"))
    for name in ("bin/swapon", "bin/swapoff"):
        write(tmp_path, {name: tool})
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("JUDGEHOST_DIR", str(tmp_path / "judgehost"))
    monkeypatch.setattr(commands, "ROOT", tmp_path)
    return tmp_path


def judgehost(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status == 2 else result.stdout


def findings(root):
    cores = physical_cores(root / "sys", affinity={0, 1, 2, 3}, cpuset={0, 1, 2, 3})
    return {finding.topic: finding for finding in inspect_kernel(root, cores)}


def test_every_fault_comes_with_its_remedy(root):
    expected = {
        "aslr": "echo 0 > /proc/sys/kernel/randomize_va_space",
        "governor": "policy0/scaling_governor`, and 1 more",
        "boost": f"echo 1 > /{CPUS}/intel_pstate/no_turbo",
        "smt": f"echo off > /{CPUS}/smt/control",
        "huge_pages": f"echo never > /{HUGE_PAGES}/enabled`, and 1 more",
        "swap": "swapoff /swap file",
        "core_dumps": "echo core > /proc/sys/kernel/core_pattern",
        "mixed_cores": "taskset -c 0-1 ",
        "isolated_cores": "isolcpus=2-3 irqaffinity=0-1",
    }
    found = findings(root)
    assert found.keys() == expected.keys()
    for topic, words in expected.items():
        assert (found[topic].status, words in found[topic].remedy) == ("warning", True), found[
            topic
        ]


@pytest.mark.parametrize(
    ("files", "topic", "status", "words"),
    [
        ({f"{CPUS}/isolated": "2-3"}, "isolated_cores", "ok", "2-3"),
        ({f"{CPUS}/cpufreq/boost": "1"}, "boost", "warning", "cpufreq/boost"),
        ({}, "governor", "unknown", "virtual machine"),
        (
            {f"{CPUS}/smt/control": "notimplemented", f"{CPUS}/smt/active": "1"},
            "smt",
            "warning",
            "nosmt",
        ),
        ({f"{HUGE_PAGES}/enabled": "always madvise [never]"}, "huge_pages", "ok", "never"),
        ({"proc/sys/kernel/core_pattern": "/var/crash/%p"}, "core_dumps", "ok", "/var/crash"),
        (
            {f"{CPUS}/cpu{n}/cpu_capacity": (446, 1024)[n % 2] for n in range(4)},
            "mixed_cores",
            "warning",
            "-c 1,3 ",
        ),
        (
            {f"{CPUS}/cpu{n}/cpu_capacity": 1024 - 9 * n for n in range(4)},
            "mixed_cores",
            "ok",
            "one kind",
        ),
    ],
)
def test_other_machines(tmp_path, files, topic, status, words):
    write(tmp_path / "other", files)
    found = findings(tmp_path / "other")[topic]
    assert (found.status, words in found.detail + found.remedy) == (status, True), found


def test_tune_mends_what_it_can_and_undo_restores_exactly_that(root):
    before = state(root)
    planned = judgehost("tune", "--dry-run")
    assert (state(root), (root / "run").exists()) == (before, False)

    done = judgehost("tune")
    changes = [line for line in done.splitlines() if line.startswith("Changed")]
    assert [it.replace("Changed", "Would change") for it in changes] == planned.splitlines()[:10]
    assert "A reboot reverts this" in done
    assert "Left to you" in done
    left = {topic for topic, found in findings(root).items() if found.status != "ok"}
    assert left == {"mixed_cores", "isolated_cores"}
    assert "Nothing to change" in judgehost("tune")

    assert "policy1/scaling_governor: performance -> schedutil" in judgehost(
        "tune", "--undo", "--dry-run"
    )
    not_ours = {f"{CPUS}/cpufreq/policy2/scaling_governor": "ondemand"}
    write(root, not_ours)
    judgehost("tune", "--undo")
    assert state(root) == before | {name: f"{text}\n" for name, text in not_ours.items()}
    assert "Nothing to undo" in judgehost("tune", "--undo")


def test_undo_goes_back_to_before_the_first_tune(root):
    before = state(root)
    judgehost("tune")
    write(root, {f"{CPUS}/cpufreq/policy0/scaling_governor": "ondemand"})  # as a power daemon might
    judgehost("tune")
    judgehost("tune", "--undo")
    assert state(root) == before


def test_a_refused_change_takes_the_others_back(root):
    before = state(root)
    write(root, {"bin/swapoff": "#!/bin/sh\necho Cannot allocate memory >&2; exit 2"})
    message = judgehost("tune", status=2)
    assert ("Cannot allocate memory" in message, "as it was" in message) == (True, True)
    assert (state(root), tuning.recorded_changes(root)) == (before, [])


def test_what_undo_cannot_restore_stays_on_record(root):
    judgehost("tune")
    write(root, {"bin/swapon": "#!/bin/sh\nexit 1"})
    assert "swap on /dev/zram0" in judgehost("tune", "--undo", status=2)
    assert state(root)["proc/sys/kernel/randomize_va_space"] == "2\n"
    shutil.copy(root / "bin/swapoff", root / "bin/swapon")
    assert judgehost("tune", "--undo").count("off -> on") == 2


def test_a_tune_that_was_killed_half_way_can_be_undone(root, monkeypatch):
    before = state(root)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("subprocess.run", lambda *_, **__: sys.exit())
        tuning.tune(root)
    assert state(root) != before
    judgehost("tune", "--undo")
    assert state(root) == before


def test_check_runs_the_sandbox_and_measures_it(root, monkeypatch, sandbox_name):
    monkeypatch.setenv("JUDGEHOST_SANDBOX", sandbox_name)
    if sandbox_name != "isolate":
        monkeypatch.setattr("judgehost.host.trials.find_isolate", lambda: None)
    before = state(root)
    report = json.loads(judgehost("check", "--json", "--runs", "2"))
    details = {finding["topic"]: finding["detail"] for finding in report["findings"]}
    assert (report["passed"], details["sandbox"].split()[0]) == (True, sandbox_name)
    assert details["variation"].startswith("2 runs")
    assert "Remedy: " in judgehost("check", "--strict", "--runs", "2", status=1)
    assert state(root) == before


def test_an_isolate_that_is_installed_but_unusable_is_a_failure(root):
    write(root, {"bin/isolate": "#!/bin/sh\necho Cannot open /run/isolate/cgroup >&2; exit 2"})
    (root / "bin/isolate").chmod(0o755)
    lines = [line.split() for line in judgehost("check", "--runs", "2", status=1).splitlines()]
    assert ["ok", "sandbox", "bubblewrap"] in [words[:3] for words in lines]
    assert [words[:2] for words in lines if "/run/isolate/cgroup." in words] == [
        ["failure", "isolate"]
    ]


def test_no_sandbox_is_a_failure_and_a_bad_setting_is_no_report(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    report = json.loads(judgehost("check", "--json", status=1))
    assert [it["topic"] for it in report["findings"] if it["status"] == "failure"] == ["sandbox"]
    monkeypatch.setenv("JUDGEHOST_SANDBOX", "none")
    assert "sandbox" in judgehost("check", status=2).lower()


def test_variation_is_the_range_of_the_times():
    assert rate_times([1.00, 1.01, 1.04]).status == "ok"
    unsteady = rate_times([1.0, 1.0, 1.2])
    assert (unsteady.status, "range 20.0%" in unsteady.detail) == ("warning", True)


def test_shipped_files_set_what_tune_sets():
    def settings(name):
        lines = (SHIPPED / name).read_text().splitlines()
        return [line.split() for line in lines if line and not line.startswith("#")]

    shipped = [(f"proc/sys/{it[0].replace('.', '/')}", it[-1]) for it in settings("sysctl.conf")]
    shipped += [(it[1].removeprefix("/"), it[-1]) for it in settings("tmpfiles.conf")]
    assert shipped == [(knob.pattern, knob.wanted) for knob in KNOBS]

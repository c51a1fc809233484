"""What needs cgroup v2, or a kernel that may be tuned."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.guest.machine import CHECKOUT, PATIENCE_S, run_in_guest

pytestmark = [pytest.mark.full, pytest.mark.timeout(PATIENCE_S + 60)]

SUITE = ["containment", "separation", "real_judgehost"]
# The walls are the same for every language, and the larger toolchains are slow to emulate.
IN_C = "not .java and not .py3 and not thread.py and not raises.py"
CORE = f"{IN_C} and not other_roles and not WA/ and not syntax and not several_files"


def suite(sandbox, selection, files=SUITE):
    paths = [f"tests/judgehost/test_{name}.py" for name in files]
    options = ["-q", "-p", "no:cacheprovider", "--tb=short", "--durations=3", "--timeout=900"]
    options += ["--confcutdir=tests/judgehost", "-p", "no:hypothesispytest"]  # slow to import
    return shlex.join(["pytest", *options, "-k", f"{sandbox} and ({selection})", *paths])


def passed_in(output):
    assert "skipped" not in output
    return [int(count) for count in re.findall(r"(\d+) passed", output)]


def test_bubblewrap_under_systemd(tmp_path):
    script = suite("bubblewrap", CORE)
    assert passed_in(run_in_guest(script, tmp_path, under_systemd=True))[0] > 40


def test_bubblewrap_and_gvisor_without_systemd(tmp_path):
    selection = "test_submission and (fills_memory.c or spins_in_orphan or deep_recursion)"
    script = suite("(bubblewrap or gvisor)", selection, ["containment"])
    assert passed_in(run_in_guest(script, tmp_path)) == [6]


@pytest.fixture
def isolate_2():
    for program in filter(None, map(shutil.which, ("isolate", "isolate2"))):
        said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        if "isolator 2." in said:
            return shlex.quote(program)
    return pytest.skip("isolate 2 is not installed; `make install-isolate` installs it")


def test_isolate_2_with_the_shipped_configuration_and_no_privileges(tmp_path, isolate_2):
    on_the_way = {*CHECKOUT.parents, CHECKOUT, *Path(sys.executable).resolve().parents}
    script = f"""
    install -m 4755 {isolate_2} /guest/isolate
    mv /guest/isolate /usr/local/bin/isolate
    for file in /etc/isolate /usr/local/etc/isolate; do
        install -D -m 644 isolate-config/isolate.cf $file
    done
    echo isolate:200000:65536 | tee /etc/subuid > /etc/subgid

    # What isolate.service does.
    mkdir /sys/fs/cgroup/isolate /run/isolate
    echo /sys/fs/cgroup/isolate > /run/isolate/cgroup
    for group in . isolate; do
        echo +cpuset +memory > /sys/fs/cgroup/$group/cgroup.subtree_control
    done

    chmod o+rx {shlex.join(map(str, on_the_way))}
    as_nobody="setpriv --reuid=nobody --regid=nogroup --clear-groups"
    $as_nobody judgehost check --runs 2
    $as_nobody {suite("isolate", CORE)}
    """
    output = run_in_guest(script, tmp_path)
    assert re.search(r"ok +sandbox +isolate 2\.", output)
    assert passed_in(output)[0] > 40


def test_tune_undo_and_the_shipped_settings(tmp_path):
    script = """
    state() {
        cat /proc/sys/kernel/randomize_va_space /proc/sys/kernel/core_pattern \\
            /sys/kernel/mm/transparent_hugepage/enabled /sys/devices/system/cpu/online
        awk 'NR > 1 {print $1, $5}' /proc/swaps
        echo ====
    }
    mkswap -q /dev/vda
    swapon -p 7 /dev/vda
    echo '|/bin/true %p' > /proc/sys/kernel/core_pattern
    echo 2 > /proc/sys/kernel/randomize_va_space
    echo always > /sys/kernel/mm/transparent_hugepage/enabled
    state
    judgehost tune > /tmp/log
    state
    judgehost tune --undo > /tmp/log
    state
    swapoff /dev/vda
    /lib/systemd/systemd-sysctl "$PWD/isolate-config/sysctl.conf" > /tmp/log 2>&1
    systemd-tmpfiles --create "$PWD/isolate-config/tmpfiles.conf" > /tmp/log 2>&1
    state
    """
    before, tuned, undone, from_files, _ = run_in_guest(script, tmp_path, threads=2).split("====\n")
    assert before == undone == "2\n|/bin/true %p\n[always] madvise never\n0-3\n/dev/vda 7\n"
    assert tuned == from_files == "0\ncore\nalways madvise [never]\n0,2\n"


def test_check_after_a_boot_with_the_shipped_parameters(tmp_path):
    read = f". {shlex.quote(str(CHECKOUT))}/isolate-config/grub.cfg; echo $GRUB_CMDLINE_LINUX"
    parameters = subprocess.check_output(["sh", "-c", read], text=True).strip()
    script = """
    rm -f /usr/bin/isolate
    printf '#!/bin/sh\\nexit 2\\n' > /guest/isolate
    install /guest/isolate /usr/local/bin/isolate
    judgehost check --json --runs 2 || [ $? = 1 ]
    """
    output = run_in_guest(
        script, tmp_path, boot=f"{parameters} isolcpus=2-3 irqaffinity=0", threads=2
    )
    statuses = {it["topic"]: it["status"] for it in json.loads(output)["findings"]}
    assert {statuses[it] for it in ("smt", "huge_pages", "isolated_cores", "sandbox")} == {"ok"}
    assert (statuses["isolate"], statuses["variation"] in ("ok", "warning")) == ("failure", True)

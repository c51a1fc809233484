"""A qemu guest with cgroup v2 alone, whose files are the host's under a throw-away overlay."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SYSTEM = CHECKOUT / ".venv/guest"
SYSTEMD = Path("/lib/systemd/systemd")
PATIENCE_S = 1500
# With fixed addresses, qemu translates a program once and not at every start.
_BOOT = "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off init_on_alloc=0 norandmaps"

# switch_root, as neither bubblewrap nor isolate works in a chroot.
_INIT = """#!/busybox sh
set -e
/busybox mkdir -p /bin /host /changes /new
/busybox --install -s /bin
for module in /modules/*; do insmod $module; done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $options,ro,cache=loose host /host
mount -t tmpfs tmpfs /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work overlay /new
mkdir -p /new/guest/results
mount -t 9p -o $options results /new/guest/results
cp /busybox /script /main /new/guest
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
mount -t devtmpfs devtmpfs /new/dev
mkdir /new/dev/shm
ln -s /proc/self/fd /new/dev/fd
for fd in 0:stdin 1:stdout 2:stderr; do ln -s /proc/self/fd/${{fd%:*}} /new/dev/${{fd#*:}}; done
for folder in /dev/shm /run {temporary}; do mount -t tmpfs tmpfs /new$folder; done
chmod 755 /new/run
mkdir -p /new/run/systemd/system.control
cp /guest.service /new/run/systemd/system.control
ip link set lo up
exec switch_root /new {process_1}
"""
_MAIN = """#!/bin/sh
export PATH={path} HOME=/tmp LANG=C.UTF-8
cd {checkout}
/bin/sh -eu /guest/script >/guest/results/output 2>&1
echo $? >/guest/results/status
/guest/busybox poweroff -f
"""
_SERVICE = """[Unit]
DefaultDependencies=no
[Service]
ExecStart=/guest/main
"""


def run_in_guest(
    script: str, folder: Path, under_systemd: bool = False, boot: str = "", threads: int = 1
) -> str:
    """Runs a shell script as root, in the checkout. Returns its output, and fails if it does."""
    assert SYSTEM.is_dir(), "`make test-full` unpacks the guest's kernel"
    results, disk = folder / "results", folder / "disk"
    results.mkdir()
    with disk.open("wb") as blank:
        blank.truncate(64 << 20)
    shared = "local,security_model=none,multidevs=remap"
    command = ["qemu-system-x86_64", "-m", "2048", "-nic", "none"]
    # On a busy host, processors with a thread each spend their time waiting for one another.
    command += ["-accel", "tcg,thread=single"]
    command += ["-cpu", "Nehalem", "-smp", f"{2 * threads},cores=2,threads={threads}"]
    command += ["-nodefaults", "-display", "none", "-no-reboot"]
    command += ["-kernel", SYSTEM / "kernel", "-initrd", _initrd(script, folder, under_systemd)]
    command += ["-append", f"{_BOOT} {boot}"]
    command += ["-virtfs", f"{shared},path=/,mount_tag=host,readonly=on"]
    command += ["-virtfs", f"{shared},path={results},mount_tag=results"]
    command += ["-drive", f"file={disk},format=raw,if=virtio", "-serial", f"file:{results}/console"]
    subprocess.run(command, stdin=subprocess.DEVNULL, timeout=PATIENCE_S, check=True)
    written = {file.name: file.read_text(errors="replace") for file in results.iterdir()}
    assert written.get("status") == "0\n", written.get("output", "") + written["console"]
    return written["output"]


def _initrd(script: str, folder: Path, under_systemd: bool) -> Path:
    tree = folder / "initrd"
    shutil.copytree(SYSTEM, tree, ignore=shutil.ignore_patterns("kernel"))
    search_path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin"
    files = {
        "init": _INIT.format(
            process_1=f"{SYSTEMD} --unit=guest.service" if under_systemd else "/guest/main",
            temporary="" if CHECKOUT.is_relative_to("/tmp") else "/tmp",
        ),
        "main": _MAIN.format(path=shlex.quote(search_path), checkout=shlex.quote(str(CHECKOUT))),
        "guest.service": _SERVICE,
        "script": script,
    }
    for name, text in files.items():
        (tree / name).write_text(text)
        (tree / name).chmod(0o755)
    names = b"\n".join(os.fsencode(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    pack = [SYSTEM / "busybox", "cpio", "-o", "-H", "newc"]
    archive = subprocess.run(pack, input=names, cwd=tree, capture_output=True, check=True).stdout
    (folder / "initrd.cpio").write_bytes(archive)
    return folder / "initrd.cpio"

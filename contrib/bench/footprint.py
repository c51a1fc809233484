"""The judgehost's own memory."""

import re
from pathlib import Path

from contrib.bench.contenders import juryroom, seconds_for
from contrib.bench.session import Session
from contrib.bench.workloads import Source, Workload

# Other whitespace than the answer's, so that the checker takes its longer way.
_COPY = Source(
    "c",
    "copy.c",
    r"""#include <unistd.h>
char block[1 << 16];
int main(void) {
    write(1, " ", 1);
    for (long size; (size = read(0, block, sizeof block)) > 0;) write(1, block, size);
}
""",
)


def daemon_memory(session: Session) -> None:
    """The daemon's peak memory with a test whose input, answer and output have 500 MB each."""
    data = session.folder / "data"
    with data.open("wb") as file:
        file.writelines(b"123456789\n" * 100_000 for _ in range(session.repeats(500)))
    workload = Workload("large", [(data, data)], time_s=20)
    for sandbox in session.sandboxes:
        with juryroom(session.folder, [workload], sandbox, 1) as ours:
            seconds = seconds_for(ours, workload, _COPY)
            threads = Path(f"/proc/{ours.judgehost_pid}/task")
            children = [pid for it in threads.glob("*/children") for pid in it.read_text().split()]
            own, helpers = _peak_mib(ours.judgehost_pid), sum(map(_peak_mib, map(int, children)))
        figure = f"{own:.0f} MiB, and {helpers:.0f} in helpers; judged in {seconds:.1f} s"
        session.report(sandbox, figure, "100 MiB", own + helpers < 100)


def _peak_mib(pid: int) -> float:
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return int(found[1]) / 1024 if found else 0

"""The judgehost's side of porter.c. Files leave a box as bytes on a stream, never on the host."""

import re
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judgehost.context import Context
from judgehost.contract.text import printable
from judgehost.sandbox.capture import Sink
from judgehost.sandbox.helpers import build_helper
from judgehost.sandbox.interface import Box, Outcome, RunLimits, SandboxError

FOLDER = "/data"
FEEDBACK = "/feedback/"
RECEIPT_BYTES = 25
OVERHEAD_BYTES = RECEIPT_BYTES + 1

_READY = b"+"
_RECEIPT = re.compile(rb"\x01receipt([01])([0-9a-f]{16})\Z")
_SIZES = re.compile(rb"([0-9a-f]{16})([0-9a-f]{16})")


class Launch(NamedTuple):
    """All that starts a run, but for its streams."""

    box: Box
    command: Sequence[str]
    limits: RunLimits
    output_bytes: int


class Porter:
    """Keeps the folder that one box sees as FOLDER."""

    def __init__(self, context: Context) -> None:
        self.folder = context.new_folder()
        self._shown: list[Path] = []
        program = self.folder / "porter"
        program.write_bytes(build_helper(Path(__file__).with_suffix(".c")))
        program.chmod(0o555)

    def command(self, options: Sequence[str], command: Sequence[str]) -> list[str]:
        return [f"{FOLDER}/porter", *options, "--", *command]

    def clear(self) -> None:
        """A run must not see the files of the one before."""
        while self._shown:
            self._shown.pop().unlink(missing_ok=True)

    def place(self, name: str) -> Path:
        """Where to make a file that the box sees until `clear`."""
        self._shown.append(self.folder / name)
        return self.folder / name

    def show(self, path: Path, name: str | None = None) -> str:
        """Returns the file's path in the box."""
        name = name or str(len(self._shown))
        self.place(name).hardlink_to(path)
        return f"{FOLDER}/{name}"

    def show_feedback(self, files: Mapping[str, bytes]) -> list[str]:
        """Returns the options that put these into FEEDBACK."""
        entries = (((FEEDBACK + name).encode("latin-1"), it) for name, it in files.items())
        archive = b"".join(b"%016x%016x%s%s" % (len(a), len(b), a, b) for a, b in entries)
        write_for_boxes(self.place("feedback"), archive)
        return ["unpack", f"{FOLDER}/feedback"]


def write_for_boxes(path: Path, content: bytes) -> Path:
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    path.chmod(0o444)
    return path


class Receipt(NamedTuple):
    errors: bytes  # the start of what the program itself wrote to stderr
    is_delivered: bool
    written_bytes: int  # in files other than the delivered one


class ReceiptSink(Sink):
    """For the stderr of a porter that does not report."""

    _tail = b""

    def write(self, data: bytes) -> None:
        super().write(data)
        self._tail = (self._tail + data[-RECEIPT_BYTES:])[-RECEIPT_BYTES:]

    def receipt(self, outcome: Outcome) -> Receipt:
        errors = _after_ready(self.head, outcome)
        found = _RECEIPT.match(self._tail)
        if not found:
            return Receipt(errors, False, 0)
        return Receipt(errors[: self.size - OVERHEAD_BYTES], found[1] == b"1", int(found[2], 16))


def read_report(report: bytes, outcome: Outcome) -> dict[str, bytes]:
    """The kept streams as "stdout" and "stderr", and the feedback by path. It may be cut short."""
    report, entries, at = _after_ready(report, outcome), {}, 0
    while sizes := _SIZES.match(report, at):
        start = sizes.end() + int(sizes[1], 16)
        at = min(start + int(sizes[2], 16), len(report))
        entries[report[sizes.end() : start].decode("latin-1")] = report[start:at]
    return entries


def _after_ready(errors: bytes, outcome: Outcome) -> bytes:
    if not errors.startswith(_READY) and outcome.status != -signal.SIGKILL:
        raise SandboxError(f"cannot carry files into a box: {printable(errors, 200)}")
    return errors.removeprefix(_READY)

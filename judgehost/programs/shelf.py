"""Builds that outlast the judgehost, in a folder that several may share."""

import errno
import hashlib
from pathlib import Path

import msgspec

from judgehost.contract.problem import Blob

_CONTENTS = "contents"


def key_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def is_intact(entry: Path) -> bool:
    """After a power cut, a file may be there without its content."""
    return (entry / _CONTENTS).is_file() and (entry / _CONTENTS).read_bytes() == _contents(entry)


def publish(staging: Path, entry: Path) -> None:
    (staging / _CONTENTS).write_bytes(_contents(staging))
    try:
        staging.rename(entry)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # another judgehost was first
            raise


def _contents(entry: Path) -> bytes:
    files = (it for it in sorted(entry.rglob("*")) if it.is_file() and it != entry / _CONTENTS)
    return msgspec.json.encode([(bytes(it.relative_to(entry)), Blob.of_file(it)) for it in files])

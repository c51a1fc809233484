"""Sources as bytes. Light enough for the server's own processes to import."""

from codecs import BOM_UTF8
from pathlib import Path

from domserver.errors import RefusedError

MAX_SOURCE_BYTES = 1 << 20


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise RefusedError(f"{path.name} is not a file.")
    with path.open("rb") as stream:
        content = stream.read(MAX_SOURCE_BYTES + 1)
    check_source(path.name, content)
    return content


def check_source(name: str, content: bytes) -> None:
    if len(content) > MAX_SOURCE_BYTES:
        raise RefusedError(f"{name} is larger than {MAX_SOURCE_BYTES >> 20} MiB.")
    if b"\0" in content[:16]:
        raise RefusedError(f"{name} is binary or UTF-16. Save it as UTF-8.")


def lines_of(content: bytes) -> list[bytes]:
    return content.removeprefix(BOM_UTF8).splitlines()

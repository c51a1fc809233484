"""JSON lists that programs write. They may be longer than memory, and are decoded strictly."""

import codecs
import mmap
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from domserver.errors import RefusedError
from domserver.formats.times import parse_instant
from judgehost.contract.faults import Faults

Entry = TypeVar("Entry")

MAX_FILE_BYTES = 16 << 30
MAX_FAULTS_LISTED = 50
_USUAL_INSTANTS = range(10**11, 10**13)


def read_each(
    files: Iterable[tuple[str, Path | None]],
    faults: Faults,
    kind: type[Entry],
    add: Callable[[Entry, msgspec.Raw], None],
) -> None:
    """`add` also gets the entry's text, which costs no memory to keep. It may raise ValueError."""
    decode = msgspec.json.Decoder(kind).decode
    for name, path in files:
        found = []
        try:
            texts = _split(path) if path else []
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            texts, found = [], [str(error)]
        for place, text in enumerate(texts, 1):
            entry: Any = None
            try:
                add(entry := decode(text), text)
            except (msgspec.DecodeError, ValueError, RecursionError, RefusedError) as error:
                found.append(f"{repr(entry.id) if entry else f'entry {place}'}: {error}")
        for fault in found[:MAX_FAULTS_LISTED]:
            faults.add(name, fault)
        if len(found) > MAX_FAULTS_LISTED:
            faults.add(name, f"has {len(found) - MAX_FAULTS_LISTED} more faults")


def _split(path: Path) -> list[msgspec.Raw]:
    if not 0 < path.stat().st_size <= MAX_FILE_BYTES:
        raise ValueError(f"is empty, or larger than {MAX_FILE_BYTES >> 30} GiB")
    with path.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
    has_mark = bytes(content[:3]) == codecs.BOM_UTF8
    return msgspec.json.decode(content[3 * has_mark :], type=list[msgspec.Raw])


def instant(written: str) -> int:
    """`parse_instant`, several times quicker for the Contest API's spelling."""
    try:
        moment = datetime.fromisoformat(written)
        if moment.tzinfo and (found := round(moment.timestamp() * 1e6) // 1000) in _USUAL_INSTANTS:
            return found
    except ValueError:
        pass
    return parse_instant(written)


def storable(text: str) -> str:
    return text.replace("\0", "\ufffd")

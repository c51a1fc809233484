"""Submitted files: their names, and the zip in which the Contest API carries them."""

import io
import re
import zipfile
from collections.abc import Iterable

from domserver.errors import RefusedError
from judgehost.contract.archives import ZIP_ERRORS
from judgehost.contract.messages import SourceFile

# Sources have much lower limits. These leave room for the answers to an output-only problem.
MAX_FILES = 1000
MAX_BYTES = 32 << 20


def safe_name(name: str) -> str:
    """The last part of a path, in a form that no compiler takes for an option."""
    stem, dot, extension = re.split(r"[/\\]", name)[-1].rpartition(".")
    if extension != "C":  # which means C++
        extension = extension.lower() if dot else extension
    return re.sub(r"^[.+-]|[^A-Za-z0-9_.+-]|^$", "_", (stem + dot + extension)[-100:])


def unzip_sources(content: bytes) -> list[SourceFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [
                entry
                for entry in archive.infolist()
                if not entry.filename.endswith("/") and not entry.filename.startswith("__MACOSX/")
            ]
            if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise RefusedError(
                    f"The zip holds more than {MAX_FILES} files or {MAX_BYTES >> 20} MiB."
                )
            # Python unpacks the other methods without a bound on memory.
            if {it.compress_type for it in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise RefusedError("The zip must use the deflate method, or none.")
            return [SourceFile(it.filename, archive.open(it).read(MAX_BYTES)) for it in entries]
    except (*ZIP_ERRORS, ValueError, OSError) as error:
        raise RefusedError(f"The files are not a readable zip: {error}.") from None


def zip_sources(files: Iterable[SourceFile]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in files:
            archive.writestr(zipfile.ZipInfo(file.name), file.content, zipfile.ZIP_DEFLATED)
    return content.getvalue()

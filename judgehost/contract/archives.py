"""Opens a package that is a folder or a zip file."""

import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import realpath
from pathlib import Path, PurePosixPath
from shutil import copyfileobj

from judgehost.contract.faults import PackageError

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 32 << 30
# Tests of one repeated character pack a thousandfold, so the ratio binds only large archives.
MAX_RATIO, RATIO_BINDS_FROM_BYTES = 200, 1 << 30

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@contextmanager
def open_package(path: Path, max_files: int = MAX_FILES) -> Iterator[Path]:
    """Yields the package's top folder, which for a zip lasts until the block ends."""
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="juryroom-package-") as temporary:
        folder = Path(realpath(temporary), path.stem)
        folder.mkdir()
        try:
            with zipfile.ZipFile(path) as archive:
                _unpack(archive, folder, max_files)
        except (*ZIP_ERRORS, OSError, ValueError) as error:
            raise PackageError([f"{path.name}: cannot be unpacked: {error}"]) from None
        inside = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
        wrapped = len(inside) == 1 and inside[0].is_dir() and not inside[0].is_symlink()
        yield inside[0] if wrapped else folder


def _unpack(archive: zipfile.ZipFile, folder: Path, max_files: int) -> None:
    entries = archive.infolist()
    size = sum(entry.file_size for entry in entries)
    if len(entries) > max_files:
        raise ValueError(f"it holds more than {max_files:,} files")
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(f"it holds more than {MAX_UNPACKED_BYTES >> 30} GiB")
    packed = Path(archive.filename or "").stat().st_size
    if size > max(RATIO_BINDS_FROM_BYTES, MAX_RATIO * packed):
        raise ValueError(f"it is packed more than {MAX_RATIO} to 1")

    # Links come last, so that no file is written through one.
    for entry in sorted(entries, key=_is_link):
        written = entry.filename.replace("\\", "/")
        name = PurePosixPath(written)
        if written.endswith("/") or "__MACOSX" in name.parts:
            continue
        target = folder / name
        if ".." in name.parts or not Path(realpath(target.parent)).is_relative_to(folder):
            raise ValueError(f"{written} lies outside the package")
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as source:
            if _is_link(entry):
                target.symlink_to(source.read(4096).decode())
                continue
            with target.open("wb") as copy:
                copyfileobj(source, copy)
        if entry.external_attr >> 16 & stat.S_IXUSR:
            target.chmod(0o755)
    for entry in filter(_is_link, entries):
        if not Path(realpath(folder / entry.filename.replace("\\", "/"))).is_relative_to(folder):
            raise ValueError(f"{entry.filename} is a link that leaves the package")


def _is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)

"""Runs in a box, under the language's own Python, which may be older than the judgehost's.

Imports the library that its argument names, and prints as JSON the files and folders that it
needs. It fails if the library cannot be imported.
"""

import importlib
import json
import re
import site
import sys
from importlib import metadata
from pathlib import Path


def normalised(distribution: str) -> str:
    return re.sub(r"[-_.]+", "_", distribution).lower()


def parts_of(record: Path) -> "set[str]":
    """The top-level names of a distribution. Debian's list no files, and pip's may name no tops."""
    distribution = metadata.PathDistribution(record)
    listed = {file.parts[0] for file in distribution.files or ()} if is_wheel(record) else set()
    named = (distribution.read_text("top_level.txt") or "").split()
    return {stem(name) for name in (*listed, *named)} - {"", "__pycache__"}


def is_wheel(record: Path) -> bool:
    return record.suffix == ".dist-info"


def requirements_of(record: Path) -> "set[str]":
    lines = (it for it in metadata.PathDistribution(record).requires or () if "extra" not in it)
    return {normalised(re.split(r"[^\w.-]", line)[0]) for line in lines}


def stem(name: str) -> str:
    """Also joins `numpy.libs` to `numpy`."""
    return name.partition(".")[0]


def needs_of(library: str) -> "list[Path]":
    """What importing it loads, and what it declares: Debian's packages omit much of the latter."""
    before = set(sys.modules)
    importlib.import_module(library)
    modules = {library} | {stem(name) for name in set(sys.modules) - before}
    entries = [it for folder in site.getsitepackages() for it in sorted(Path(folder).glob("*"))]
    unused = {it: parts_of(it) for it in entries if it.suffix in (".dist-info", ".egg-info")}
    records: list[Path] = []
    required: set[str] = set()
    while found := [
        record
        for record, parts in unused.items()
        if parts & modules or normalised(record.stem.partition("-")[0]) in required
    ]:
        for record in found:
            modules |= unused.pop(record)
            required |= requirements_of(record)
        records += found
    return records + [it for it in entries if stem(it.name) in modules and it not in unused]


if __name__ == "__main__":
    print(json.dumps(sorted({str(path) for path in needs_of(sys.argv[1])})))

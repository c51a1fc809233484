"""A contest's problems as they were uploaded, with the jury's changes beside them."""

import shutil
from pathlib import Path
from typing import Any

from domserver.auth.audience import JURY
from domserver.errors import NotFoundError
from domserver.formats.archive import edited_file
from domserver.formats.package_writing import PackageWriter, new_package
from domserver.progress import Progress, silently
from domserver.queries.contests import ContestView
from domserver.queries.problem_files import get_package, path_of
from domserver.queries.problems import ProblemView, list_problems


def write_problem(problem: ProblemView, target: Path, progress: Progress = silently) -> None:
    """As a zip."""
    uploaded = get_package(problem)
    if not uploaded.files:
        raise NotFoundError(f"Problem {problem.id} has no package.")
    if uploaded.zip:
        shutil.copyfile(path_of(uploaded.zip.blob), target)
        return
    # A zip's only folder would be taken for a wrapper.
    tops = {file.name.partition("/")[0] for file in uploaded.files if file.name[0] != "."}
    wrapper = f"{problem.id}/" if len(tops) == 1 else ""
    with new_package(target, as_zip=True) as package:
        for file in progress(iter(uploaded.files), len(uploaded.files), "Packing files"):
            package.put(wrapper + file.name, path_of(file.blob), file.executable)


def write_problems(
    package: PackageWriter, contest: ContestView, progress: Progress
) -> dict[str, dict[str, Any]]:
    """Returns each problem's references to its files."""
    references: dict[str, dict[str, Any]] = {}
    problems = list_problems(contest, JURY)
    for problem in progress(iter(problems), len(problems), "Writing problems"):
        uploaded, own = get_package(problem), references.setdefault(problem.id, {})
        if uploaded.files:
            packed = path_of(uploaded.zip.blob) if uploaded.zip else package.scratch / "problem.zip"
            if not uploaded.zip:
                write_problem(problem, packed)
            own["package"] = put_file(package, f"problems/{problem.id}/{problem.id}.zip", packed)
            if not uploaded.zip:
                packed.unlink()
        if pdf := uploaded.pdf:
            own["statement"] = put_file(
                package, f"problems/{problem.id}/{pdf.name}", path_of(pdf.blob)
            )
        for name, blob in uploaded.edits.files():
            package.put(edited_file(problem.id, name), path_of(blob))
    return references


def put_file(package: PackageWriter, name: str, content: Path | bytes) -> list[dict[str, str]]:
    """Returns the reference to it."""
    package.put(name, content)
    filename = name.rpartition("/")[2]
    return [{"href": name, "filename": filename, "mime": _MIME_TYPES[filename.rpartition(".")[2]]}]


_MIME_TYPES = {
    "zip": "application/zip",
    "pdf": "application/pdf",
    "html": "text/html",
    "txt": "text/plain",
}

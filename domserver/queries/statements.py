"""A problem's statement, samples and attachments: all of its files that teams may have."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from domserver.errors import NotFoundError
from domserver.formats.problem_files import render
from domserver.formats.sources import zip_sources
from domserver.queries.problems import ProblemView
from domserver.storage.blobs import BlobStore
from domserver.storage.store import current_store
from judgehost.contract.messages import SourceFile
from judgehost.contract.problem import Blob, Problem, Sample
from judgehost.contract.text import printable

MAX_SHOWN_SAMPLE_BYTES = 16 << 10


class SamplePart(NamedTuple):
    title: str
    text: str
    download: str | None
    is_whole: bool


class SampleView(NamedTuple):
    parts: list[SamplePart]
    interaction: str | None
    args: tuple[str, ...]
    files: list[str]


@dataclass(frozen=True)
class StatementView:
    html: dict[str, str]  # by human language, the preferred one first
    pdf_files: dict[str, str]  # likewise
    samples: list[SampleView]
    attachment_files: list[str]
    files: dict[str, Blob]  # all that can be downloaded, by the names used above
    how_it_runs: list[str]
    output_only: bool
    is_interactive: bool


def get_statement(problem: ProblemView) -> StatementView:
    return _statement(current_store().blobs, problem.manifest)


def problem_file(problem: ProblemView, name: str) -> Path:
    if blob := get_statement(problem).files.get(name):
        return current_store().blobs.path(blob.sha256)
    raise NotFoundError("The problem has no such file.")


def start_of(blobs: BlobStore, blob: Blob) -> str:
    with blobs.path(blob.sha256).open("rb") as file:
        return printable(file.read(MAX_SHOWN_SAMPLE_BYTES + 1), MAX_SHOWN_SAMPLE_BYTES)


def samples_zip(problems: Iterable[ProblemView]) -> bytes:
    """A folder for each problem."""
    folders = tuple((it.label if it.label.isalnum() else it.id, it.manifest) for it in problems)
    return _samples_zip(current_store().blobs, folders)


@lru_cache(maxsize=32)
def _samples_zip(blobs: BlobStore, folders: tuple[tuple[str, str], ...]) -> bytes:
    """A whole hall asks for it in the same minute."""
    files = {}
    for folder, manifest in folders:
        statement = _statement(blobs, manifest)
        for sample in statement.samples:
            for name in (*filter(None, (it.download for it in sample.parts)), *sample.files):
                files[f"{folder}/{name.removeprefix('sample/')}"] = statement.files[name]
    return zip_sources(SourceFile(name, blobs.read(it.sha256)) for name, it in files.items())


@lru_cache(maxsize=256)
def _statement(blobs: BlobStore, manifest: str) -> StatementView:
    problem = blobs.problem(manifest)
    files = {f"attachments/{file.name}": file.blob for file in problem.attachments}
    attachments = list(files)
    html: dict[str, str] = {}
    pdfs: dict[str, str] = {}
    for statement in sorted(
        problem.statements, key=lambda it: (it.language != "en", it.format != "md")
    ):
        if statement.format == "pdf":
            name = pdfs[statement.language] = f"statement/{statement.file.name}"
            files[name] = statement.file.blob
        elif statement.language not in html and (
            rendered := render(problem, statement, blobs.path)
        ):
            html[statement.language] = rendered.html
            # Only what it shows: its folder may also hold notes on the solution.
            shown = (it for it in problem.statement_files if it.name in rendered.images)
            files |= {f"statement/{file.name}": file.blob for file in shown}
    samples = [_sample(blobs, sample, files) for sample in problem.shown_samples()]
    return StatementView(
        html,
        pdfs,
        samples,
        attachments,
        files,
        _how_it_runs(problem),
        problem.output_only,
        bool(problem.interactor or problem.manager),
    )


def _sample(blobs: BlobStore, sample: Sample, files: dict[str, Blob]) -> SampleView:
    """Adds its downloads to `files`."""

    parts = []
    others = {f"{sample.name}.files/{file.name}": file.blob for file in sample.files}
    for title, shown, download, name in (
        ("Sample input", sample.input, sample.input_download, f"{sample.name}.in"),
        ("Sample output", sample.output, sample.output_download, f"{sample.name}.ans"),
    ):
        if shown:
            text, is_whole = start_of(blobs, shown), shown.size <= MAX_SHOWN_SAMPLE_BYTES
            parts.append(SamplePart(title, text, name if download else None, is_whole))
        if download:
            (files if shown else others)[name] = download
    files |= others
    interaction = start_of(blobs, sample.interaction) if sample.interaction else None
    return SampleView(parts, interaction, sample.args, list(others))


def _how_it_runs(problem: Problem) -> list[str]:
    example = next((test.output_name for test in problem.tests if test.output_name), None)
    facts = {
        "interactive": problem.interactor or problem.manager,
        f"up to {problem.max_passes} passes": problem.max_passes > 1,
        f"reads {problem.input_file}": problem.input_file,
        f"writes {problem.output_file}": problem.output_file,
        f"submit outputs, named like {example}": problem.output_only,
    }
    return [fact for fact, holds in facts.items() if holds]

"""A contest's problems, and the files of theirs that teams may have."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.errors import NotFoundError
from domserver.formats.problem_files import render
from domserver.queries.contests import ContestView
from domserver.queries.visibility import sees_problems, sees_statements
from domserver.scoring.rules import Rules, Worth, rules_for
from domserver.storage.blobs import BlobStore
from domserver.storage.models import ContestProblem, ProblemVersion, db
from domserver.storage.store import current_store
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.problem import Blob, Limits, Problem
from judgehost.contract.text import printable

MAX_SHOWN_SAMPLE_BYTES = 16 << 10


@dataclass(frozen=True)
class ProblemView:
    key: int
    id: str
    label: str
    name: str
    ordinal: int
    color: str | None
    rgb: str | None
    limits: Limits
    test_count: int
    worth: Worth
    voided: bool
    is_readable: bool
    manifest: str


@dataclass(frozen=True)
class Sample:
    input: str
    answer: str
    input_file: str
    answer_file: str


@dataclass(frozen=True)
class StatementView:
    html: str | None
    pdf_files: list[str]
    samples: list[Sample]
    attachment_files: list[str]
    files: dict[str, Blob]  # all that can be downloaded, by the names used above


def list_problems(contest: ContestView, audience: Audience) -> list[ProblemView]:
    if not sees_problems(contest, audience):
        return []
    is_readable = sees_statements(contest, audience)
    rows = db.session.execute(
        select(ContestProblem.__table__, ProblemVersion.manifest)
        .join(ProblemVersion, ProblemVersion.id == ContestProblem.version_id)
        .where(ContestProblem.contest_id == contest.key)
        .order_by(ContestProblem.ordinal)
    )
    return [
        ProblemView(
            key=row.id,
            id=row.external_id,
            label=row.label,
            name=row.name if is_readable else f"Problem {row.label}",
            ordinal=row.ordinal,
            color=row.color,
            rgb=row.rgb,
            limits=(problem := current_store().blobs.problem(row.manifest)).limits,
            test_count=len(problem.tests),
            worth=Worth(row.points, _maxima(current_store().blobs, row.manifest)),
            voided=row.voided,
            is_readable=is_readable,
            manifest=row.manifest,
        )
        for row in rows
    ]


def get_problem(contest: ContestView, audience: Audience, problem_id: str) -> ProblemView:
    for problem in list_problems(contest, audience):
        if problem.id == problem_id and problem.is_readable:
            return problem
    raise NotFoundError("There is no such problem, or it is not open to you now.")


def rules_of(
    contest: ContestView, problems: Iterable[ProblemView], with_voided: bool = False
) -> Rules:
    worth = {
        problem.key: problem.worth for problem in problems if with_voided or not problem.voided
    }
    return rules_for(contest.options, worth)


def get_statement(problem: ProblemView) -> StatementView:
    return _statement(current_store().blobs, problem.manifest)


def problem_file(problem: ProblemView, name: str) -> Path:
    if blob := get_statement(problem).files.get(name):
        return current_store().blobs.path(blob.sha256)
    raise NotFoundError("The problem has no such file.")


@lru_cache(maxsize=1024)
def _maxima(blobs: BlobStore, manifest: str) -> tuple[Decimal | None, ...]:
    return tuple(maximum for _, maximum in subtask_maxima(blobs.problem(manifest)))


@lru_cache(maxsize=256)
def _statement(blobs: BlobStore, manifest: str) -> StatementView:
    problem = blobs.problem(manifest)
    statements = sorted(problem.statements, key=lambda it: (it.language != "en", it.format != "md"))
    text = next((it for it in statements if it.format != "pdf"), None)
    rendered = render(problem, text, blobs.path) if text else None
    # Only what the statement shows: its folder may also hold notes on the solution.
    shown = [it for it in problem.statement_files if rendered and it.name in rendered.images]
    images = {f"statement/{file.name}": file.blob for file in shown}
    pdfs = {f"statement/{it.file.name}": it.file.blob for it in statements if it.format == "pdf"}
    attachments = {f"attachments/{file.name}": file.blob for file in problem.attachments}
    samples, sample_files = _samples(blobs, problem)
    return StatementView(
        html=rendered.html if rendered else None,
        pdf_files=list(pdfs),
        samples=samples,
        attachment_files=list(attachments),
        files=images | pdfs | attachments | sample_files,
    )


def _samples(blobs: BlobStore, problem: Problem) -> tuple[list[Sample], dict[str, Blob]]:
    def start_of(blob: Blob) -> str:
        with blobs.path(blob.sha256).open("rb") as file:
            return printable(file.read(MAX_SHOWN_SAMPLE_BYTES + 1), MAX_SHOWN_SAMPLE_BYTES)

    samples = []
    files: dict[str, Blob] = {}
    for shown in problem.shown_samples():
        if shown.input and shown.output:
            name = shown.name
            sample = Sample(
                start_of(shown.input), start_of(shown.output), f"{name}.in", f"{name}.ans"
            )
            samples.append(sample)
            files[sample.input_file] = shown.input_download or shown.input
            files[sample.answer_file] = shown.output_download or shown.output
    return samples, files

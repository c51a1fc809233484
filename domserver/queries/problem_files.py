"""The problem set and, for the jury, a problem's tests and its package."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlalchemy import and_, func, select

from domserver.auth.audience import Audience
from domserver.edits import Edits
from domserver.errors import NotFoundError
from domserver.queries.contests import ContestView
from domserver.queries.problems import ProblemView
from domserver.queries.visibility import sees_statements
from domserver.storage.base import db
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.submissions import Judgement, Submission
from domserver.storage.store import current_store
from judgehost.contract.problem import Blob, File, Problem, TestCase
from judgehost.contract.text import printable

MAX_SHOWN_BYTES = 16 << 10


class Package(NamedTuple):
    """A problem as it was uploaded."""

    files: tuple[File, ...]  # its zip, or every file of its folder
    pdf: File | None  # a statement that lay beside it
    edits: Edits

    @property
    def zip(self) -> File | None:
        is_zip = len(self.files) == 1 and self.files[0].name.endswith(".zip")
        return self.files[0] if is_zip else None


class Excerpt(NamedTuple):
    blob: Blob
    text: str
    is_exact: bool  # a form would send this text back as the same bytes


def get_problemset(contest: ContestView, audience: Audience) -> tuple[Path, str] | None:
    """Where it lies, and its name. None if there is none, or none yet for this audience."""
    if not (contest.problemset and sees_statements(contest, audience)):
        return None
    return path_of(contest.problemset.blob), contest.problemset.name


def path_of(blob: Blob) -> Path:
    return current_store().blobs.path(blob.sha256)


def model_of(problem: ProblemView) -> Problem:
    return current_store().blobs.problem(problem.manifest)


def get_test(problem: ProblemView, name: str) -> TestCase:
    if found := next((test for test in model_of(problem).tests if test.name == name), None):
        return found
    raise NotFoundError(f"The problem has no test {name!r}.")


def excerpt_of(blob: Blob) -> Excerpt:
    with path_of(blob).open("rb") as file:
        head = file.read(MAX_SHOWN_BYTES + 1)
    text = printable(head, MAX_SHOWN_BYTES)
    is_plain = len(head) <= MAX_SHOWN_BYTES and b"\r" not in head and head[-1:] in b"\n"
    return Excerpt(blob, text, is_plain and text.encode() == head)


def get_package(problem: ProblemView) -> Package:
    upload, imported, edits = db.session.execute(
        select(ProblemVersion.upload, ProblemVersion.imported, ContestProblem.edits)
        .join(ContestProblem.version)
        .where(ContestProblem.id == problem.key)
    ).one()
    blobs = current_store().blobs
    last = [it.file for it in blobs.problem(imported).statements[-1:]]
    pdf = next((file for file in last if file.name == f"{problem.id}.pdf"), None)
    return Package(msgspec.json.decode(blobs.read(upload), type=tuple[File, ...]), pdf, edits)


def count_outdated(problem: ProblemView) -> int:
    """The verdicts that were given on other tests or limits than the problem has now."""

    def as_judged(manifest: str) -> Problem:
        unseen = {"statements": (), "statement_files": (), "attachments": (), "samples": None}
        return msgspec.structs.replace(current_store().blobs.problem(manifest), name="", **unseen)

    by_version = db.session.execute(
        select(ProblemVersion.manifest, func.count())
        .select_from(Submission)
        .join(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .join(ProblemVersion, ProblemVersion.id == Judgement.version_id)
        .where(Submission.contest_problem_id == problem.key, Submission.number.is_not(None))
        .where(ProblemVersion.manifest != problem.manifest)
        .group_by(ProblemVersion.manifest)
    )
    return sum(count for old, count in by_version if as_judged(old) != as_judged(problem.manifest))

"""Where a submission or a test run stands. Pages, the JSON API and pushes all show this."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct, structs
from sqlalchemy import select

from domserver.auth.audience import Audience
from domserver.formats.times import format_instant
from domserver.queries.feedback import contest_feedback, practice_feedback
from domserver.queries.outcomes import Result, result_of
from domserver.queries.progress import Progress, progress_of
from domserver.queries.sent import Sent, id_in_contest
from domserver.storage.base import db
from domserver.storage.models.accounts import Account
from domserver.storage.models.archive import ArchiveEntry
from domserver.storage.models.contests import Contest
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.submissions import Mode, Submission
from domserver.storage.store import current_store
from judgehost.contract.verdicts import Verdict


class Stage(Struct, frozen=True, kw_only=True):
    id: str
    status: Literal["queued", "judging", "done"]
    summary: str  # the same in words
    place: int | None = None
    tests_done: int | None = None
    tests_total: int | None = None


class Status(Stage, frozen=True, kw_only=True):
    """`result` is null until `status` is `done`, and stays so for one that does not count."""

    mode: Mode
    contest_id: str | None
    problem: str
    problem_title: str
    language: str
    time: str
    too_late: bool
    result: Result | None


def status_of(sent: Sent, is_new: bool = False) -> Status:
    """For one that has only just been stored, the queue is not consulted."""
    result = result_of(sent)
    if not sent.in_time:
        words = "Ignored by the jury" if sent.ignored else "Too late: it came after the end"
        stage = Stage(id=sent.id, status="done", summary=words)
    elif result:
        stage = Stage(id=sent.id, status="done", summary=_in_words(result))
    elif is_new:
        stage = _queued(sent.id, None)
    else:
        stages = visible_stages(list(progress_of([sent.key]).values()))
        stage = next((it for _, it in stages), _undisclosed(sent.id))
    place = sent.place
    return Status(
        **structs.asdict(stage),
        mode=sent.mode,
        contest_id=None if place.archived else place.contest.id,
        problem=place.archived.slug if place.archived else place.problem.id,
        problem_title=place.title,
        language=sent.language,
        time=format_instant(sent.time),
        too_late=not sent.in_time and not sent.ignored,
        result=result,
    )


def visible_stages(progresses: Sequence[Progress]) -> Iterator[tuple[Progress, Stage]]:
    """Nothing where verdicts are held: even leaving the queue early would tell of a failure."""
    by_key = {it.submission_key: it for it in progresses}
    if not by_key:
        return
    for row in db.session.execute(
        select(Submission.id, Submission.external_id, Submission.number, Submission.mode)
        .add_columns(Contest.external_id.label("contest"), Contest.options, ArchiveEntry.feedback)
        .add_columns(ContestProblem.holds_verdicts, ProblemVersion.manifest)
        .select_from(Submission)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .join(Contest, Contest.id == ContestProblem.contest_id)
        .join(ProblemVersion, ProblemVersion.id == ContestProblem.version_id)
        .outerjoin(ArchiveEntry, ArchiveEntry.contest_problem_id == ContestProblem.id)
        .where(Submission.id.in_(by_key))
    ).all():
        if not row.number or not (row.options.hold_verdicts or row.holds_verdicts):
            yield by_key[row.id], _stage(row, by_key[row.id])


def senders_of(keys: Collection[int]) -> list[tuple[Audience, str]]:
    """Who sent each of these test runs and practice submissions, and its id."""
    query = select(Account, Submission.external_id).join(Submission).where(Submission.id.in_(keys))
    return [(Audience.of(account), it or "") for account, it in db.session.execute(query)]


def _stage(row: Any, progress: Progress) -> Stage:
    sent_id = id_in_contest(row.contest, row.number) if row.number else row.external_id
    if progress.stage == "waiting":
        return _queued(sent_id, progress.place)
    problem = current_store().blobs.problem(row.manifest)
    feedback = (
        contest_feedback(row.options)
        if row.number
        else practice_feedback(row.feedback, row.options)
    )
    if progress.stage == "compiling":
        return Stage(id=sent_id, status="judging", summary="Compiling")
    if row.mode is Mode.RUN or not feedback.counts_tests(problem):
        return Stage(id=sent_id, status="judging", summary="Running")
    total = len(problem.tests)
    done = min(progress.tests_done, total)
    summary = f"Running: {done} of {total} tests"
    return Stage(id=sent_id, status="judging", summary=summary, tests_done=done, tests_total=total)


def _queued(sent_id: str, place: int | None) -> Stage:
    where = {None: "Waiting", 1: "Next"}.get(place, f"Number {place}")
    return Stage(id=sent_id, status="queued", summary=f"{where} in the queue", place=place)


def _undisclosed(sent_id: str) -> Stage:
    return Stage(id=sent_id, status="judging", summary="Being judged")


def _in_words(result: Result) -> str:
    if result.verdict == Verdict.JE:
        return "The system failed to judge this"
    where = f" on test {result.failed_test} of {result.test_count}" if result.failed_test else ""
    score = "" if result.score is None else f", {result.score:.15g} points"
    return f"{result.verdict_name}{where}{score}"

"""Storing what came of a job."""

from collections.abc import Container
from typing import Any

import msgspec
from sqlalchemy import bindparam, insert, select, update

from domserver.actions.publishing import new_judgement
from domserver.scoring.attempts import MAX_SCORE
from domserver.storage.models.contests import Contest
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Trial
from domserver.storage.models.submissions import Judgement, Run, Submission
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.grading import IncompleteResultsError, grade
from judgehost.contract.messages import MAX_COMPILE_OUTPUT_BYTES, Judged, TestResult
from judgehost.contract.problem import Problem
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict


def record_judgement(tx: Transaction, job: Job, judged: Judged) -> None:
    problem = _problem_of(tx, job)
    if job.completes_id:
        _complete(tx, job, job.completes_id, problem, judged)
        return
    key = _store(
        tx,
        job,
        **_summary(problem, judged),
        toolchain=judged.toolchain,
        max_memory_kib=max((test.memory_kib for test in judged.tests), default=None),
        compile_output=printable(judged.compile_output.encode(), 2 * MAX_COMPILE_OUTPUT_BYTES),
    )
    _add_runs(tx, key, problem, judged)


def record_judging_error(tx: Transaction, job: Job, failure: str) -> None:
    if not job.completes_id:
        _store(tx, job, verdict=Verdict.JE.value, failure=failure)


def record_trial(tx: Transaction, job: Job, judged: Judged) -> None:
    summary = _summary(_problem_of(tx, job), judged)
    tx.session.execute(update(Trial).filter_by(id=job.trial_id).values(summary))


def _problem_of(tx: Transaction, job: Job) -> Problem:
    manifest = tx.connection.execute(_MANIFEST, {"key": job.version_id}).scalar_one()
    return current_store().blobs.problem(manifest)


def _summary(problem: Problem, judged: Judged) -> dict[str, Any]:
    result = grade(problem, judged)
    if any(abs(score) >= MAX_SCORE for score in result.subtasks):
        raise IncompleteResultsError(f"a score is {MAX_SCORE:.0e} or more")
    return {
        "verdict": result.verdict.value,
        "subtasks": result.subtasks or None,
        "max_cpu_s": max((test.cpu_s for test in judged.tests), default=None),
    }


_MANIFEST = select(ProblemVersion.manifest).where(ProblemVersion.id == bindparam("key"))
_NEW_RUNS = insert(Run)
_HOLDING = (
    select(Submission.contest_id, Contest.options, ContestProblem.holds_verdicts)
    .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
    .outerjoin(Contest, Contest.id == Submission.contest_id)
    .where(Submission.id == bindparam("key"))
    .with_for_update(of=Submission, key_share=True)
)
_STANDING = select(Judgement.override_reason).where(
    Judgement.submission_id == bindparam("key"), Judgement.is_current | Judgement.is_held
)


def _store(tx: Transaction, job: Job, **outcome: Any) -> int:
    """It counts at once, unless it is a preview, is held, or comes after an override."""
    connection, submission = tx.connection, {"key": job.submission_id}
    contest_id, options, problem_holds = connection.execute(_HOLDING, submission).one()
    standing = connection.scalars(_STANDING, submission).all()
    replaces = not (job.rejudging_id or any(standing))
    holds = bool(contest_id and (options.hold_verdicts or problem_holds))
    is_held = replaces and holds and outcome["verdict"] != Verdict.JE
    is_current = replaces and not is_held
    if replaces and standing:
        earlier = update(Judgement).filter_by(submission_id=job.submission_id).values(is_held=False)
        connection.execute(earlier if is_held else earlier.values(is_current=False))
    key, judgement_id = new_judgement(
        tx,
        submission_id=job.submission_id,
        is_current=is_current,
        is_held=is_held,
        rejudging_id=job.rejudging_id,
        started=job.leased,
        version_id=job.version_id,
        judgehost_id=job.judgehost_id,
        **outcome,
    )
    if is_current:
        tx.log(EventKind.JUDGEMENT, judgement_id, contest_id, job.submission_id)
    else:
        tx.log(EventKind.REVIEW, judgement_id, contest_id)
    return key


def _complete(tx: Transaction, job: Job, key: int, problem: Problem, judged: Judged) -> None:
    """The runs that gave the verdict stay as they were."""
    known = set(tx.session.scalars(select(Run.ordinal).filter_by(judgement_id=key)))
    _add_runs(tx, key, problem, judged, known)
    tx.log(EventKind.REVIEW, "remaining tests", job.submission.contest_id, job.submission_id)


def _add_runs(
    tx: Transaction, key: int, problem: Problem, judged: Judged, known: Container[int] = ()
) -> None:
    results = {result.name: result for result in judged.tests}
    runs = [
        {"judgement_id": key, "ordinal": ordinal, **_columns_of(results[test.name])}
        for ordinal, test in enumerate(problem.tests, 1)
        if test.name in results and ordinal not in known
    ]
    if runs:
        tx.connection.execute(_NEW_RUNS, runs)


def _columns_of(result: TestResult) -> dict[str, Any]:
    details = msgspec.to_builtins(result)
    columns = {name: details.pop(name) for name in ("cpu_s", "wall_s", "memory_kib")}
    del details["verdict"], details["name"]
    return {**columns, "verdict": result.verdict, "details": details}

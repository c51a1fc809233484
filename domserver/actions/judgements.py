"""Storing what came of a job."""

import secrets
from typing import Any

import msgspec
from sqlalchemy import insert, update

from domserver.scoring.attempts import MAX_SCORE
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.queue import Job, Trial
from domserver.storage.models.submissions import Judgement, Run
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.grading import IncompleteResultsError, grade
from judgehost.contract.messages import MAX_COMPILE_OUTPUT_BYTES, Judged, TestResult
from judgehost.contract.problem import Problem
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict


def record_judgement(tx: Transaction, job: Job, judged: Judged) -> None:
    problem = _problem_of(tx, job)
    judgement = _make_current(
        tx,
        job,
        **_summary(problem, judged),
        toolchain=judged.toolchain,
        max_memory_kib=max((test.memory_kib for test in judged.tests), default=None),
        compile_output=printable(judged.compile_output.encode(), 2 * MAX_COMPILE_OUTPUT_BYTES),
    )
    results = {result.name: result for result in judged.tests}
    runs = [
        {"judgement_id": judgement.id, "ordinal": ordinal, **_columns_of(results[test.name])}
        for ordinal, test in enumerate(problem.tests, 1)
        if test.name in results
    ]
    if runs:
        tx.session.connection().execute(insert(Run), runs)


def record_judging_error(tx: Transaction, job: Job, failure: str) -> None:
    _make_current(tx, job, verdict=Verdict.JE.value, failure=failure)


def record_trial(tx: Transaction, job: Job, judged: Judged) -> None:
    summary = _summary(_problem_of(tx, job), judged)
    tx.session.execute(update(Trial).filter_by(id=job.trial_id).values(summary))


def _problem_of(tx: Transaction, job: Job) -> Problem:
    return current_store().blobs.problem(
        tx.session.get_one(ProblemVersion, job.version_id).manifest
    )


def _summary(problem: Problem, judged: Judged) -> dict[str, Any]:
    result = grade(problem, judged)
    if any(abs(score) >= MAX_SCORE for score in result.subtasks):
        raise IncompleteResultsError(f"a score is {MAX_SCORE:.0e} or more")
    return {
        "verdict": result.verdict.value,
        "subtasks": result.subtasks or None,
        "max_cpu_s": max((test.cpu_s for test in judged.tests), default=None),
    }


def _make_current(tx: Transaction, job: Job, **outcome: Any) -> Judgement:
    earlier = update(Judgement).filter_by(submission_id=job.submission_id)
    tx.session.connection().execute(earlier.values(is_current=False))
    judgement = Judgement(
        external_id=secrets.token_hex(12),
        submission_id=job.submission_id,
        is_current=True,
        started=job.leased,
        ended=tx.now,
        version_id=job.version_id,
        judgehost_id=job.judgehost_id,
        **outcome,
    )
    tx.session.add(judgement)
    tx.session.flush()
    tx.log(EventKind.JUDGEMENT, judgement.external_id, job.submission.contest_id, job.submission_id)
    return judgement


def _columns_of(result: TestResult) -> dict[str, Any]:
    details = msgspec.to_builtins(result)
    columns = {name: details.pop(name) for name in ("cpu_s", "wall_s", "memory_kib")}
    del details["verdict"], details["name"]
    return {**columns, "verdict": result.verdict, "details": details}

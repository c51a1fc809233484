"""Storing what came of a test run. What the team may not see is never stored."""

from typing import Any

import msgspec
from sqlalchemy import insert

from domserver.actions.publishing import Stored, new_judgement
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.queue import Job
from domserver.storage.models.submissions import Run
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.grading import IncompleteResultsError
from judgehost.contract.messages import MAX_COMPILE_OUTPUT_BYTES, Judged, TestResult
from judgehost.contract.runs import NotRunnableError, plan_run
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict

_COLUMNS = ("verdict", "cpu_s", "wall_s", "memory_kib")


def record_run(tx: Transaction, job: Job, judged: Judged) -> None:
    results = _shown_results(tx, job, judged) if judged.compiled else []
    failures = (it.verdict for it in results if it.verdict is not Verdict.AC)
    judgement = _store(
        tx,
        job,
        next(failures, Verdict.AC if judged.compiled else Verdict.CE),
        toolchain=judged.toolchain,
        compile_output=printable(judged.compile_output.encode(), 2 * MAX_COMPILE_OUTPUT_BYTES),
        max_cpu_s=max((it.cpu_s for it in results), default=None),
        max_memory_kib=max((it.memory_kib for it in results), default=None),
    )
    for ordinal, result in enumerate(results, 1):
        details = msgspec.to_builtins(result)
        columns = {name: details.pop(name) for name in _COLUMNS}
        key = {"judgement_id": judgement.id, "ordinal": ordinal}
        tx.connection.execute(insert(Run), {**key, **columns, "details": details})


def record_failed_run(tx: Transaction, job: Job, failure: str) -> None:
    _store(tx, job, Verdict.JE, failure=failure)


def _shown_results(tx: Transaction, job: Job, judged: Judged) -> list[TestResult]:
    manifest = tx.session.get_one(ProblemVersion, job.version_id).manifest
    problem = current_store().blobs.problem(manifest)
    try:
        plan = plan_run(problem, job.submission.language, job.submission.custom_input)
    except NotRunnableError as error:
        raise IncompleteResultsError(str(error)) from None
    if [it.name for it in judged.tests] != [it.name for it in plan.problem.tests]:
        raise IncompleteResultsError("they are not those of the run's tests")
    return [plan.for_team(it) for it in judged.tests]


def _store(tx: Transaction, job: Job, verdict: Verdict, **outcome: Any) -> Stored:
    judgement = new_judgement(
        tx,
        submission_id=job.submission_id,
        is_current=True,
        verdict=verdict.value,
        started=job.leased,
        version_id=job.version_id,
        judgehost_id=job.judgehost_id,
        **outcome,
    )
    tx.log(EventKind.JUDGEMENT, judgement.external_id, None, job.submission_id)
    return judgement

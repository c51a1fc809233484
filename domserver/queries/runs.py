"""The results of a test run."""

from typing import NamedTuple

import msgspec
from sqlalchemy import select

from domserver.storage.base import db
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.submissions import Judgement, Mode, Run, Submission
from domserver.storage.store import current_store
from judgehost.contract.messages import TestResult
from judgehost.contract.problem import Problem
from judgehost.contract.runs import plan_run
from judgehost.contract.verdicts import Verdict


class RunResults(NamedTuple):
    verdict: Verdict
    tests: list[TestResult]  # all that they hold is for the team
    unchecked: frozenset[str]  # for these, AC says only that the program ended well
    is_sealed: bool  # the tests have nothing but their verdict
    problem: Problem  # the whole of it, secrets included
    unfiltered_compile_output: str  # it may quote the jury's code


def run_results(submission_key: int) -> RunResults | None:
    """None until it is done. The caller decides whose run it is."""
    found = db.session.execute(
        select(Judgement, ProblemVersion.manifest, Submission.language, Submission.custom_input)
        .join(ProblemVersion, ProblemVersion.id == Judgement.version_id)
        .join(Submission, Submission.id == Judgement.submission_id)
        .where(Submission.id == submission_key, Submission.mode == Mode.RUN, Judgement.is_current)
    ).first()
    if found is None:
        return None
    judgement, manifest, language, own_input = found
    runs = db.session.execute(
        select(Run.__table__).filter_by(judgement_id=judgement.id).order_by(Run.ordinal)
    )
    tests = [msgspec.convert({**run._mapping, **run.details}, TestResult) for run in runs]
    problem = current_store().blobs.problem(manifest)
    plan = plan_run(problem, language, own_input) if tests else None
    return RunResults(
        Verdict(judgement.verdict),
        tests,
        plan.unchecked if plan else frozenset(),
        bool(plan and plan.is_sealed),
        problem,
        judgement.compile_output,
    )

"""The stored parts of a submission and its judgement. Callers decide who may see them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from domserver.queries.contests import ContestView
from domserver.scoring.rules import IoiRules
from domserver.storage.base import db
from domserver.storage.models.submissions import Run, SubmissionFile
from judgehost.contract.grading import subtask_maxima
from judgehost.contract.messages import SourceFile, TestResult
from judgehost.contract.problem import Problem


class Subtask(NamedTuple):
    name: str
    score: Decimal
    maximum: Decimal | None


def source_files(submission_key: int) -> list[SourceFile]:
    files = select(SubmissionFile.name, SubmissionFile.content).filter_by(
        submission_id=submission_key
    )
    return [SourceFile(*file) for file in db.session.execute(files.order_by(SubmissionFile.name))]


def named_subtasks(
    contest: ContestView, scores: Sequence[Decimal], problem: Problem | None
) -> list[Subtask]:
    if contest.options.scoring != "ioi":
        return []
    rounded = IoiRules(contest.options, {}).rounded
    unnamed = [(f"Subtask {place}", None) for place, _ in enumerate(scores, 1)]
    maxima = subtask_maxima(problem) if problem else unnamed
    return [
        Subtask(name, rounded(score), maximum and rounded(maximum))
        for score, (name, maximum) in zip(scores, maxima, strict=False)
    ]


def test_results(judgement_key: int, problem: Problem | None) -> dict[int, TestResult]:
    """By the test's place, from 1. A history's runs may have no tests to go with them."""
    names = dict(enumerate((test.name for test in problem.tests), 1)) if problem else {}
    runs = select(Run.__table__).filter_by(judgement_id=judgement_key).order_by(Run.ordinal)
    return {
        run.ordinal: msgspec.convert(
            {**run._mapping, **run.details, "name": names.get(run.ordinal, str(run.ordinal))},
            TestResult,
        )
        for run in db.session.execute(runs)
    }

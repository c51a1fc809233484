"""What came of a submission or a test run, as far as its sender may know."""

from typing import Any

from msgspec import Struct, structs
from sqlalchemy import select

from domserver.queries.feedback import may_show_output, own_compile_output
from domserver.queries.judged import named_subtasks, source_files, test_results
from domserver.queries.percentiles import Comparison, compare
from domserver.queries.runs import run_results
from domserver.queries.sent import Sent
from domserver.queries.statements import MAX_SHOWN_SAMPLE_BYTES, start_of
from domserver.storage.base import db
from domserver.storage.models.problems import ProblemVersion
from domserver.storage.models.submissions import Judgement, Mode, Submission
from domserver.storage.store import current_store
from judgehost.contract.group_scores import counted_tests
from judgehost.contract.messages import TestResult
from judgehost.contract.problem import Blob, Problem
from judgehost.contract.runs import OWN_INPUT
from judgehost.contract.text import printable
from judgehost.contract.verdicts import Verdict

_FINISHED = "Finished"
_CUT = printable(b" ", 0)


class Case(Struct, frozen=True, kw_only=True):
    """One test. Long texts are cut, and what may not be shown is null."""

    title: str
    verdict: str
    verdict_name: str
    time_s: float | None = None
    memory_kib: int | None = None
    input: str | None = None
    output: str | None = None
    expected: str | None = None
    # Above 1, `output` and `expected` are excerpts around their first difference.
    first_line: int = 1
    error_output: str | None = None
    message: str | None = None


class Subtask(Struct, frozen=True):
    name: str
    score: float
    maximum: float | None


class Result(Struct, frozen=True, kw_only=True):
    """What the jury's choice of feedback leaves out is null or empty."""

    verdict: str
    verdict_name: str
    solved: bool
    score: float | None = None
    compile_output: str = ""
    failed_test: int | None = None
    test_count: int | None = None
    subtasks: list[Subtask] = []
    cases: list[Case] = []
    time_s: float | None = None
    memory_kib: int | None = None
    comparison: Comparison | None = None


def result_of(sent: Sent) -> Result | None:
    if not sent.verdict or not sent.in_time:
        return None
    result = Result(
        verdict=sent.verdict.id,
        verdict_name=sent.verdict.name,
        solved=sent.verdict.solved,
        score=None if sent.score is None else float(sent.score),
    )
    judgement = db.session.execute(
        select(Judgement.__table__, ProblemVersion.manifest)
        .outerjoin(ProblemVersion, ProblemVersion.id == Judgement.version_id)
        .where(Judgement.submission_id == sent.key, Judgement.external_id == sent.judgement_id)
    ).first()
    if judgement is None or sent.verdict.id == Verdict.JE:
        return result
    problem = current_store().blobs.problem(judgement.manifest) if judgement.manifest else None
    more: dict[str, Any] = {}
    if problem and judgement.compile_output:
        more["compile_output"] = own_compile_output(
            judgement.compile_output, problem, sent.language, source_files(sent.key)
        )
    if sent.verdict.id != Verdict.CE:
        more |= _of_run(sent) if sent.mode is Mode.RUN else _of_tests(sent, judgement, problem)
    return structs.replace(result, **more)


def _of_tests(sent: Sent, judgement: Any, problem: Problem | None) -> dict[str, Any]:
    feedback, found = sent.place.feedback, dict[str, Any]()
    if feedback.subtasks and len(judgement.subtasks or ()) > 1:
        found["subtasks"] = [
            Subtask(name, float(score), None if maximum is None else float(maximum))
            for name, score, maximum in named_subtasks(
                sent.place.contest, judgement.subtasks, problem
            )
        ]
    if problem is None or judgement.max_cpu_s is None or not sent.verdict:
        return found
    if sent.verdict.solved and (feedback.failing_test or sent.place.archived):
        found |= {"time_s": judgement.max_cpu_s, "memory_kib": judgement.max_memory_kib}
        if sent.place.archived and not problem.output_only:
            found["comparison"] = compare(sent, judgement.max_cpu_s, judgement.max_memory_kib)
    elif not sent.verdict.solved and feedback.test_number:
        counted = {test.name for test in counted_tests(problem)}
        for number, test in test_results(judgement.id, problem).items():
            if test.verdict is not Verdict.AC and test.name in counted:
                cases = (
                    [_failing_test(sent, problem, number, test)] if feedback.failing_test else []
                )
                return {
                    "failed_test": number,
                    "test_count": len(problem.tests),
                    "cases": cases,
                } | found
    return found


def _failing_test(sent: Sent, problem: Problem, number: int, result: TestResult) -> Case:
    assert sent.verdict
    test = problem.tests[number - 1]
    # A validator's message is for the jury, and an MLE may be shown as an RTE.
    if result.verdict is Verdict.WA or result.verdict != sent.verdict.id:
        result = structs.replace(result, message="")
    case = Case(
        title=f"Test {number}",
        verdict=sent.verdict.id,
        verdict_name=sent.verdict.name,
        input=_text(test.input),
        expected=None if problem.interactor or problem.manager else _text(test.answer),
    )
    return _with_details(case, result) if may_show_output(problem, sent.language) else case


def _of_run(sent: Sent) -> dict[str, Any]:
    run = run_results(sent.key)
    if run is None:
        return {}
    samples = {it.name: (number, it) for number, it in enumerate(run.problem.shown_samples(), 1)}
    cases = []
    for test in run.tests:
        is_unchecked = test.name in run.unchecked and test.verdict is Verdict.AC
        if test.name == OWN_INPUT:
            own = db.session.scalar(select(Submission.custom_input).filter_by(id=sent.key))
            title, given = "Your input", printable(own or b"", MAX_SHOWN_SAMPLE_BYTES)
            expected = None
        else:
            number, sample = samples[test.name]
            title, given = f"Sample {number}", _text(sample.input_download or sample.input) or ""
            expected = _text(sample.output_download or sample.output)
        case = Case(
            title=title,
            verdict=test.verdict.value,
            verdict_name=_FINISHED if is_unchecked else test.verdict.full_name,
        )
        shown = structs.replace(case, input=given, expected=expected)
        cases.append(case if run.is_sealed else _with_details(shown, test))
    if run.verdict is not Verdict.AC:
        return {"cases": cases}
    return {"cases": cases, "verdict_name": _FINISHED if run.unchecked else "Samples passed"}


def _with_details(case: Case, test: TestResult) -> Case:
    case = structs.replace(
        case,
        time_s=test.cpu_s,
        memory_kib=test.memory_kib,
        output=test.output,
        error_output=test.error_output,
        message=test.message,
    )
    if not test.difference or not any(
        it.endswith(_CUT) for it in (test.output, case.expected or "")
    ):
        return case
    output, answer = test.difference.output, test.difference.answer
    return structs.replace(
        case,
        output=output.before + output.after,
        expected=answer.before + answer.after,
        first_line=output.first_line,
    )


def _text(blob: Blob | None) -> str | None:
    return start_of(current_store().blobs, blob) if blob else None

"""A contest's submissions, judgements and runs.

The usual files hold what counts, so that other tools arrive at our standings. Late and ignored
submissions, and judgements that are not current, stand in files of the same names in our folder.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from typing import Any

from domserver.auth.audience import JURY
from domserver.formats.archive import OWN_FOLDER
from domserver.formats.history import JUDGEMENT_TEXTS
from domserver.formats.package_writing import PackageWriter
from domserver.formats.sources import zip_sources
from domserver.formats.times import format_instant, format_span
from domserver.progress import Progress
from domserver.queries import history
from domserver.queries.contests import ContestView
from domserver.queries.problems import list_problems, rules_of
from domserver.scoring.attempts import Attempt, Outcome
from domserver.tasks.exporting.problems import put_file

Json = dict[str, Any]


def write_history(package: PackageWriter, contest: ContestView, progress: Progress) -> None:
    spell = _Spelling(contest)
    page_count = -(-history.last_number(contest) // history.PAGE)
    with ExitStack() as stack:
        add = {
            (kind, counts): stack.enter_context(package.open_list(f"{folder}{kind}.json"))
            for kind in ("submissions", "judgements", "runs")
            for counts, folder in ((True, ""), (False, f"{OWN_FOLDER}/"))
        }
        for page in progress(history.pages(contest), page_count, "Writing submissions"):
            sources = history.sources([it.id for it in page.submissions])
            for submission, (key, files) in zip(page.submissions, sources, strict=True):
                name = f"submissions/{submission.external_id}/files.zip"
                reference = put_file(package, name, zip_sources(files)) if files else []
                counts = bool(submission.counts)
                add["submissions", counts](spell.submission(submission, reference))
                for judgement in page.judgements[key]:
                    both_count = counts and judgement.is_current
                    add["judgements", both_count](entry := spell.judgement(submission, judgement))
                    for run in spell.runs(entry, page.runs[judgement.id]):
                        add["runs", both_count](run)


class _Spelling:
    """The Contest API's properties, and after them ours."""

    def __init__(self, contest: ContestView) -> None:
        problems = list_problems(contest, JURY)
        self._contest, self._contest_time = contest, contest.schedule.contest_time
        self._problems = {problem.key: problem.id for problem in problems}
        self._rules = rules_of(contest, problems, with_voided=True)
        self._run_ids = count(1)

    def submission(self, row: Any, files: list[Any]) -> Json:
        return {
            "id": row.external_id,
            "language_id": row.language,
            "problem_id": self._problems[row.contest_problem_id],
            "team_id": row.team,
            "time": format_instant(row.time),
            "contest_time": format_span(self._contest_time(row.time, row.starts)),
            "entry_point": row.entry_point,
            "files": files,
        } | _if_set(number=str(row.number) != row.external_id and row.number, ignored=row.ignored)

    def judgement(self, submission: Any, row: Any) -> Json:
        entry = {
            "id": row.external_id,
            "submission_id": submission.external_id,
            "judgement_type_id": row.verdict,
            "start_time": format_instant(row.started),
            "start_contest_time": format_span(self._contest_time(row.started)),
            "end_time": format_instant(row.ended),
            "end_contest_time": format_span(self._contest_time(row.ended)),
            "max_run_time": row.max_cpu_s and round(row.max_cpu_s, 3),
        }
        outcome = self._contest.judgement_types[row.verdict].outcome
        if self._contest.is_scored and outcome is not Outcome.PENDING:
            attempt = Attempt(0, 0, 0, submission.contest_problem_id, outcome, row.subtasks or ())
            entry["score"] = max(0.0, float(self._rules.score_of(attempt)))
        if row.subtasks or "score" in entry:
            entry["subtask_scores"] = row.subtasks or ()
        if not row.is_current:
            entry["current"] = False
        return entry | _if_set(
            on_newest_version=row.version_id == submission.version_id,
            held=row.is_held,
            max_memory_kib=row.max_memory_kib,
            **{name: getattr(row, name) for name in JUDGEMENT_TEXTS},
        )

    def runs(self, judgement: Json, rows: list[Any]) -> Iterator[Json]:
        for row in rows:
            yield {
                "id": str(next(self._run_ids)),
                "judgement_id": judgement["id"],
                "ordinal": row.ordinal,
                "judgement_type_id": row.verdict,
                "time": judgement["end_time"],
                "contest_time": judgement["end_contest_time"],
                "run_time": round(row.cpu_s, 3),
            } | _if_set(wall_time=row.wall_s, memory_kib=row.memory_kib, details=row.details)


def _if_set(**properties: Any) -> Json:
    return {name: value for name, value in properties.items() if value}

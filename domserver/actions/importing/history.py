"""A past contest's submissions and judgements. What has a verdict is not judged again.

They are stored in many short transactions, so that a contest which runs meanwhile never waits.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import and_, insert, select

from domserver.actions import action
from domserver.errors import ConflictError
from domserver.formats.history import History, PastSubmission, judgement_columns
from domserver.progress import Progress
from domserver.storage.base import Base, db
from domserver.storage.models.contests import Contest, ContestLanguage
from domserver.storage.models.problems import ContestProblem, ProblemVersion
from domserver.storage.models.queue import Job, Lane
from domserver.storage.models.submissions import Judgement, Mode, Run, Submission, SubmissionFile
from domserver.storage.models.teams import Participation
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults

BATCH_ROWS = 2000
_BYTES_LIKE_A_ROW = 2000
_MAX_DIGITS = 9

Row = dict[str, Any]


class Missing(NamedTuple):
    """What a contest lacks of a history."""

    submissions: dict[int, PastSubmission]  # by number, in order
    stored: set[int]  # those of them that lack only their verdict
    last_number: int  # the contest's, when this was worked out

    def reserve_numbers(self, contest: Contest) -> None:
        if not self.submissions:
            return
        if contest.last_submission_number != self.last_number:
            raise ConflictError("The contest took a submission during the import. Try again.")
        # Later submissions take their number as their id, which must not be in use.
        ids = (int(past.id) for past in self.submissions.values() if _is_number(past.id))
        contest.last_submission_number = max(self.last_number, *self.submissions, *ids)


def find_missing(contest_id: str, history: History, faults: Faults) -> Missing:
    """A verdict that the contest has, perhaps from a rejudge, stands."""
    contest = select(Contest.id, Contest.last_submission_number).filter_by(external_id=contest_id)
    key, last_number = db.session.execute(contest).first() or (0, 0)
    new = {past.id: past for past in history.submissions}
    taken, unjudged = set(), {}
    for name, number, judgement, *identity in db.session.execute(
        select(Submission.external_id, Submission.number, Judgement.id, Submission.time)
        .add_columns(Participation.external_id, ContestProblem.external_id)
        .join(Participation, Participation.id == Submission.participation_id)
        .join(ContestProblem, ContestProblem.id == Submission.contest_problem_id)
        .outerjoin(Judgement, and_(Judgement.submission_id == Submission.id, Judgement.is_current))
        .where(Submission.contest_id == (key if new else 0))
    ):
        taken.add(number)
        if (past := new.pop(name, None)) and identity != [past.time, past.team, past.problem]:
            faults.add("submissions.json", f"{name!r}: the contest has another with this id")
        elif past and past.current and not judgement:
            past.judgements = (past.current,)
            unjudged[number] = past
    numbered = _numbered(list(new.values()), taken) | unjudged
    return Missing(dict(sorted(numbered.items())), set(unjudged), last_number)


def _is_number(name: str) -> bool:
    return name.isdecimal() and not name.startswith("0") and len(name) <= _MAX_DIGITS


def _numbered(new: list[PastSubmission], taken: set[int]) -> dict[int, PastSubmission]:
    """Numbers order submissions with the same time: by their ids, or else as the file does."""
    own = {past.number or (int(past.id) if _is_number(past.id) else 0): past for past in new}
    if len(own) == len(new) and 0 not in own and taken.isdisjoint(own):
        return own
    return dict(enumerate(sorted(new, key=lambda past: past.time), max(taken, default=0) + 1))


@dataclass
class _Batch:
    """Its rows refer to submissions by number, until those have keys."""

    numbers: list[int] = field(default_factory=list)
    rows: dict[type[Base], list[Row]] = field(
        default_factory=lambda: {it: [] for it in (Submission, SubmissionFile, Judgement, Job, Run)}
    )
    size: int = 0


def store_history(contest_id: int, history: History, missing: Missing, progress: Progress) -> None:
    batch = _Batch()
    rows_of = _RowMaker(contest_id, history)
    submissions = missing.submissions.items()
    for number, past in progress(iter(submissions), len(submissions), "Storing submissions"):
        batch.numbers.append(number)
        for model, row in rows_of(number, past, number in missing.stored):
            batch.rows[model].append(row)
            batch.size += 1 + len(row.get("content", "")) // _BYTES_LIKE_A_ROW
        if batch.size >= BATCH_ROWS:
            _store(contest_id, batch)
            batch = _Batch()
    if batch.numbers:
        _store(contest_id, batch)


class _RowMaker:
    def __init__(self, contest_id: int, history: History) -> None:
        def keys(model: Any, **conditions: Any) -> dict[str, int]:
            query = select(model.external_id, model.id).filter_by(contest_id=contest_id)
            return dict(db.session.execute(query.filter_by(**conditions)).all())

        self._contest_id, self._history = contest_id, history
        self._teams, self._problems = keys(Participation), keys(ContestProblem)
        self._languages = keys(ContestLanguage, name=None)
        versions = select(ContestProblem.external_id, ProblemVersion).join(ContestProblem.version)
        self._versions = {
            name: (it.id, it.problem_id, len(current_store().blobs.problem(it.manifest).tests))
            for name, it in db.session.execute(
                versions.where(ContestProblem.contest_id == contest_id)
            )
        }

    def __call__(
        self, number: int, past: PastSubmission, is_stored: bool
    ) -> Iterator[tuple[type[Base], Row]]:
        version, problem, test_count = self._versions[past.problem]
        files = [] if is_stored else self._history.files_of(past.id)
        if not is_stored:
            yield Submission, self._submission(number, past) | {"problem_id": problem}
        for file in files:
            yield (
                SubmissionFile,
                {"submission_id": number, "name": file.name, "content": file.content},
            )
        current, is_held = past.current, False
        for judgement in sorted(past.judgements, key=lambda it: it.ended):
            columns, is_newest = judgement_columns(judgement)
            runs = self._history.runs_of(judgement)
            fits = is_newest and all(0 < run["ordinal"] <= test_count for run in runs)
            is_held |= columns["is_held"]
            columns |= {"is_current": judgement is current, "version_id": version if fits else None}
            yield Judgement, columns | {"submission_id": number}
            yield from ((Run, run | {"judgement_id": (number, judgement.id)}) for run in runs)
        if files and test_count and past.language in self._languages and not (current or is_held):
            needs = {
                "contest_problem_id": self._problems[past.problem],
                "contest_language_id": self._languages[past.language],
            }
            yield Job, needs | {"submission_id": number, "lane": Lane.REJUDGE}

    def _submission(self, number: int, past: PastSubmission) -> Row:
        return {
            "contest_id": self._contest_id,
            "number": number,
            "external_id": past.id,
            "participation_id": self._teams[past.team],
            "contest_problem_id": self._problems[past.problem],
            "mode": Mode.SUBMIT,
            "language": past.language,
            "entry_point": past.entry_point,
            "time": past.time,
            "ignored": past.ignored,
        }


@action
def _store(tx: Transaction, contest_id: int, batch: _Batch) -> None:
    connection, rows = tx.session.connection(), batch.rows

    def add(model: type[Base], column: str = "", keys: Any = None) -> None:
        for row in rows[model] if column else ():
            row[column] = keys[row[column]]
        if rows[model]:
            connection.execute(insert(model), rows[model])

    these = (Submission.contest_id == contest_id, Submission.number.in_(batch.numbers))
    add(Submission)
    keys = dict(connection.execute(select(Submission.number, Submission.id).where(*these)).all())
    for job in rows[Job]:
        job["queued"] = tx.now
    for model in (SubmissionFile, Judgement, Job):
        add(model, "submission_id", keys)
    if rows[Run]:
        made = select(Submission.number, Judgement.external_id, Judgement.id).join_from(
            Submission, Judgement
        )
        found = connection.execute(made.where(*these).order_by(Judgement.id))
        add(Run, "judgement_id", {(number, name): key for number, name, key in found})

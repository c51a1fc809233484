"""Taking a submission."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import select

from domserver.actions import action
from domserver.actions.contests import lock_contest, refuse_if_final
from domserver.actions.queue import enqueue
from domserver.auth.audience import Audience
from domserver.errors import ForbiddenError, RefusedError
from domserver.formats.sources import MAX_FILES, safe_name
from domserver.storage.models import (
    ContestLanguage,
    ContestProblem,
    EventKind,
    Lane,
    Mode,
    Participation,
    ProblemVersion,
    Submission,
    SubmissionFile,
)
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.languages import ENTRY_POINT, Language, all_languages, guess_language
from judgehost.contract.messages import SourceFile


@dataclass(frozen=True, kw_only=True)
class Upload:
    """Ids are external, and unchecked."""

    problem: str
    language: str | None  # None: the files' names tell
    files: Sequence[SourceFile]  # pasted code has the name ""
    time: int
    entry_point: str | None = None
    team: str | None = None
    address: str | None = None
    client_token: str | None = None


@action
def submit(tx: Transaction, contest_id: int, sender: Audience, upload: Upload) -> int:
    """Returns the submission's number. One that comes after the end is judged but not scored."""
    if "\0" in f"{upload.problem}{upload.team}":
        raise RefusedError("An id holds a NUL character.")
    contest = lock_contest(tx, contest_id)
    participation = _participation(tx, contest_id, sender, upload.team)
    if contest.start is None or upload.time < (participation.starts or contest.start):
        raise ForbiddenError("The contest has not started for this team.")
    if upload.time < (participation.ends or contest.schedule.end or 0):
        refuse_if_final(contest)
    problem = tx.session.execute(
        select(ContestProblem.id, ProblemVersion.problem_id, ProblemVersion.manifest)
        .join(ContestProblem.version)
        .where(
            ContestProblem.contest_id == contest_id, ContestProblem.external_id == upload.problem
        )
    ).first()
    if problem is None:
        raise RefusedError(f"The contest has no problem {upload.problem!r}.")

    offered = dict(
        tx.session.execute(
            select(ContestLanguage.external_id, ContestLanguage.id).filter_by(
                contest_id=contest_id, name=None
            )
        ).all()
    )
    _check_contents(upload.files, current_store().blobs.problem(problem.manifest).limits.code_kib)
    language = _language(upload, [it for it in all_languages().values() if it.id in offered])
    files = _named_files(upload.files, language)
    entry_point = _entry_point(upload, language)

    digest = None
    if upload.client_token:
        # With the content, so that changed code sent from a form that was used before is new.
        request = (
            upload.client_token,
            participation.id,
            problem.id,
            language.id,
            entry_point,
            files,
        )
        digest = hashlib.sha256(msgspec.json.encode(request)).hexdigest()
        if number := tx.session.scalar(select(Submission.number).filter_by(request_digest=digest)):
            return number

    contest.last_submission_number = number = contest.last_submission_number + 1
    submission = Submission(
        contest_id=contest_id,
        number=number,
        external_id=str(number),
        participation_id=participation.id,
        contest_problem_id=problem.id,
        problem_id=problem.problem_id,
        account_id=sender.account_id,
        mode=Mode.SUBMIT,
        language=language.id,
        entry_point=entry_point,
        time=upload.time,
        address=upload.address,
        request_digest=digest,
    )
    tx.session.add(submission)
    tx.session.flush()
    tx.session.add_all(
        SubmissionFile(submission_id=submission.id, name=file.name, content=file.content)
        for file in files
    )
    enqueue(tx, submission.id, offered[language.id], Lane.CONTEST)
    tx.log(EventKind.SUBMISSION, str(number), contest_id, submission.id)
    return number


def _participation(tx: Transaction, contest_id: int, sender: Audience, team: str | None) -> Any:
    columns = (
        Participation.id,
        Participation.external_id,
        Participation.starts,
        Participation.ends,
    )
    query = select(*columns).filter_by(contest_id=contest_id)
    if sender.is_admin:
        found = tx.session.execute(query.filter_by(external_id=team)).first()
        if found is None:
            raise RefusedError("An admin's submission must name one of the contest's teams.")
    else:
        found = tx.session.execute(query.filter_by(team_id=sender.team_id)).first()
        if found is None:
            raise ForbiddenError("Your team is not in this contest.")
        if team not in (None, found.external_id):
            raise ForbiddenError("A team can submit only as itself.")
    return found


def _check_contents(files: Sequence[SourceFile], limit_kib: int) -> None:
    if len(files) > MAX_FILES:
        raise RefusedError(f"A submission can have up to {MAX_FILES} files.")
    if not any(file.content.strip() for file in files):
        raise RefusedError("The submission is empty.")
    if (size := sum(len(file.content) for file in files)) > limit_kib << 10:
        raise RefusedError(f"The submission has {-(-size // 1024)} KiB; the limit is {limit_kib}.")
    for file in files:
        if b"\0" in file.content:
            raise RefusedError(
                f"{safe_name(file.name or 'The code')} is not a text file. "
                "Send the source, saved as UTF-8, not the compiled program."
            )


def _language(upload: Upload, offered: list[Language]) -> Language:
    if upload.language:
        language = next((it for it in offered if it.id == upload.language), None)
        if language is None:
            known = ", ".join(it.id for it in offered)
            raise RefusedError(f"The contest has no language {upload.language!r}. It has {known}.")
    elif not (language := guess_language((safe_name(it.name) for it in upload.files), offered)):
        raise RefusedError("Choose a language: no file name tells which it is.")
    return language


def _named_files(files: Sequence[SourceFile], language: Language) -> list[SourceFile]:
    named = [
        SourceFile(
            safe_name(file.name or language.name_for(file.content.decode(errors="replace"))),
            file.content,
        )
        for file in files
    ]
    name, count = Counter(file.name for file in named).most_common(1)[0]
    if count > 1:
        raise RefusedError(f"Two files have the name {name}.")
    if not any(language.is_source(file.name) for file in named):
        endings = ", ".join(f".{extension}" for extension in language.extensions)
        raise RefusedError(f"{name} is not a {language.name} file, whose name ends in {endings}.")
    return named


def _entry_point(upload: Upload, language: Language) -> str | None:
    if not upload.entry_point or not language.entry_point_name:
        return None
    names_a_file = any(file.name == upload.entry_point for file in upload.files)
    entry_point = safe_name(upload.entry_point) if names_a_file else upload.entry_point
    if not ENTRY_POINT.fullmatch(entry_point):
        raise RefusedError(f"{entry_point!r} cannot be a {language.entry_point_name.lower()}.")
    return entry_point

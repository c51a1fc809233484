"""Opening a finished contest's problems for practice."""

import re
from collections.abc import Mapping
from itertools import chain, count

from sqlalchemy import delete, select

from domserver.actions import action
from domserver.actions.contests import lock_contest
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.options import parse_option
from domserver.storage.models.archive import ArchiveEntry
from domserver.storage.models.problems import ContestProblem
from domserver.storage.writing import Transaction

MAX_TAGS = 20
MAX_TAG_LENGTH = 40


@action
def publish(tx: Transaction, contest_id: int, feedback: str | None = None) -> int:
    """All but voided problems, and returns how many. Done again, it keeps addresses and tags."""
    try:
        feedback = parse_option("feedback", feedback or "")
    except ValueError as error:
        raise RefusedError(f"Feedback: {error}.") from None
    contest = lock_contest(tx, contest_id)
    state = contest.schedule.state(tx.now)
    if not state.ended:
        raise ConflictError("The contest is not over.")
    if state.frozen and not state.thawed:
        raise ConflictError("The scoreboard is still frozen. Thaw it first.")
    problems = tx.session.scalars(
        select(ContestProblem).filter_by(contest_id=contest_id, voided=False)
    ).all()
    for problem in problems:
        if entry := tx.session.get(ArchiveEntry, problem.id):
            entry.feedback = feedback
            continue
        longer = f"{contest.external_id}-{problem.external_id}"
        for slug in chain((problem.external_id, longer), (f"{longer}-{n}" for n in count(2))):
            values = {"slug": slug, "tags": (), "feedback": feedback}
            if tx.insert_if_new(ArchiveEntry, contest_problem_id=problem.id, **values):
                break
    tx.audit(contest_id, f"Opened {len(problems)} problems for practice")
    return len(problems)


@action
def withdraw(tx: Transaction, contest_id: int) -> None:
    """What people submitted in practice is kept."""
    problems = select(ContestProblem.id).filter_by(contest_id=contest_id)
    tx.session.execute(delete(ArchiveEntry).where(ArchiveEntry.contest_problem_id.in_(problems)))
    tx.audit(contest_id, "Took the problems out of the archive")


@action
def set_tags(tx: Transaction, written: Mapping[str, str]) -> None:
    """By slug, each with commas between its tags."""
    for slug, text in written.items():
        entry = tx.session.scalar(select(ArchiveEntry).filter_by(slug=slug))
        if entry is None:
            raise NotFoundError(f"The archive has no problem {slug!r}.")
        if (tags := _tags_in(text)) != entry.tags:
            entry.tags = tags
            contest_id = tx.session.get_one(ContestProblem, entry.contest_problem_id).contest_id
            tx.audit(contest_id, f"Tagged {slug} in the archive: {', '.join(tags) or 'no tags'}")


def _tags_in(text: str) -> tuple[str, ...]:
    tags = sorted({" ".join(part.lower().split()) for part in re.split(r"[,;]", text)} - {""})
    if len(tags) > MAX_TAGS or any(len(it) > MAX_TAG_LENGTH or not it.isprintable() for it in tags):
        raise RefusedError(
            f"A problem can have {MAX_TAGS} tags, each of up to {MAX_TAG_LENGTH} plain characters."
        )
    return tuple(tags)

"""Asking, answering and announcing. Each returns the id of the clarification."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_contest
from domserver.actions.rates import limit_rate
from domserver.clock import MINUTE
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.storage.models.clarifications import CannedAnswers, Clarification
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.models.teams import Participation
from domserver.storage.writing import Transaction

CATEGORIES = ("General", "SysOps", "Operations")
MAX_QUESTION_LENGTH = 4000
MAX_LENGTH = 20_000
MAX_QUESTIONS, QUESTION_PERIOD = 10, 5 * MINUTE
MAX_CANNED, MAX_CANNED_LENGTH = 20, 200
# The same message again within this time is a double click, or a request that was repeated.
REPEAT_WITHIN = MINUTE


@dataclass(frozen=True, kw_only=True)
class Message:
    """Ids are external, and unchecked."""

    text: str
    problem: str | None = None
    category: str | None = None
    from_team: str | None = None
    to_team: str | None = None
    reply_to: str | None = None
    id: str | None = None
    time: int | None = None


@action
def ask(tx: Transaction, contest_id: int, question: Message) -> str:
    """For a team. The caller has checked with `require_askable` what the question refers to."""
    if lock_contest(tx, contest_id).finalized:
        raise ConflictError("The contest is finalized, so the jury takes no more questions.")
    team = find_part(tx, Participation, contest_id, question.from_team or "")
    text = _checked(question.text, MAX_QUESTION_LENGTH)
    row = _row(tx, contest_id, replace(question, text=text, id=None, time=None))
    if same := _repeated(tx, row):
        return same
    times = select(Clarification.time).filter_by(sender_id=team.id)
    limit_rate(tx, times, MAX_QUESTIONS, QUESTION_PERIOD, "questions")
    return _store(tx, row)


@action
def send(tx: Transaction, contest_id: int, message: Message) -> str:
    """For the jury: any message, as it is."""
    lock_contest(tx, contest_id)
    row = _row(tx, contest_id, replace(message, text=_checked(message.text, MAX_LENGTH)))
    if message.id is None and (same := _repeated(tx, row)):
        return same
    return _store_for_jury(tx, row, message)


@action
def answer(
    tx: Transaction, contest_id: int, question_id: str, text: str, to_all: bool, again: bool = False
) -> str:
    """An answer to all quotes the question. `again` follows up on one that is settled."""
    question = _locked_question(tx, contest_id, question_id)
    team = tx.session.get_one(Participation, question.sender_id).external_id
    quoted = "".join(f"> {line}\n" for line in question.text.split("\n")) + "\n" if to_all else ""
    message = Message(
        text=quoted + _checked(text, MAX_LENGTH),
        to_team=None if to_all else team,
        reply_to=question_id,
    )
    row = _row(tx, contest_id, message)
    if not question.is_open and (same := _repeated(tx, row)):
        return same
    if not question.is_open and not again:
        raise ConflictError("That question was settled meanwhile, so this answer was not sent.")
    _refuse_if_claimed(tx, question)
    return _store_for_jury(tx, row, message)


@action
def claim(tx: Transaction, contest_id: int, question_id: str, taken_from: str | None) -> None:
    """`taken_from` is whom the jury member saw holding it, so that two cannot both get it."""
    question = _locked_question(tx, contest_id, question_id)
    if not question.is_open:
        raise ConflictError("That question was settled meanwhile.")
    if question.claimed_by != taken_from:
        _refuse_if_claimed(tx, question)
    question.claimed_by = tx.actor.name
    _note(tx, question, "Claimed")


@action
def release(tx: Transaction, contest_id: int, question_id: str) -> None:
    question = _locked_question(tx, contest_id, question_id)
    _refuse_if_claimed(tx, question)
    question.claimed_by = None
    _note(tx, question, "Released")


@action
def set_open(tx: Transaction, contest_id: int, question_id: str, is_open: bool) -> None:
    """Closes a question that needs no answer, or opens one again."""
    question = _locked_question(tx, contest_id, question_id)
    _refuse_if_claimed(tx, question)
    question.is_open, question.claimed_by = is_open, None
    _note(tx, question, "Reopened" if is_open else "Closed")


@action
def set_canned_answers(tx: Transaction, contest_id: int, lines: Sequence[str]) -> None:
    answers = tuple(dict.fromkeys(_checked(it, MAX_CANNED_LENGTH) for it in lines if it.strip()))
    if len(answers) > MAX_CANNED:
        raise RefusedError(f"There can be at most {MAX_CANNED} canned answers.")
    lock_contest(tx, contest_id)
    tx.session.merge(CannedAnswers(contest_id=contest_id, answers=answers))
    tx.log(EventKind.REVIEW, "", contest_id)
    tx.audit(contest_id, "Changed the canned answers")


def _checked(text: str, max_length: int) -> str:
    text = "\n".join(text.splitlines()).strip()
    if not text:
        raise RefusedError("The message is empty.")
    if len(text) > max_length:
        raise RefusedError(f"The message has {len(text)} characters. The limit is {max_length}.")
    if "\0" in text:
        raise RefusedError("The message holds a NUL character.")
    return text


def _row(tx: Transaction, contest_id: int, message: Message) -> Clarification:
    def key_of(model: type[Participation | ContestProblem], name: str | None) -> int | None:
        return None if name is None else find_part(tx, model, contest_id, name).id

    if message.from_team is not None and message.to_team is not None:
        raise RefusedError("A team can write only to the jury.")
    if message.category not in (None, *CATEGORIES):
        raise RefusedError(f"The category must be one of {', '.join(CATEGORIES)}.")
    if message.id is not None and _lookup(tx, contest_id, message.id):
        raise ConflictError(f"There is a clarification {message.id!r} already.")
    time = tx.now if message.time is None else message.time
    row = Clarification(
        contest_id=contest_id,
        external_id=message.id or f"{time:011x}{secrets.token_hex(4)}",
        sender_id=key_of(Participation, message.from_team),
        recipient_id=key_of(Participation, message.to_team),
        reply_to=message.reply_to,
        contest_problem_id=key_of(ContestProblem, message.problem),
        category=message.category,
        text=message.text,
        time=time,
        author=tx.actor.name,
        is_open=message.from_team is not None,
    )
    if message.reply_to is not None:
        earlier = _find(tx, contest_id, message.reply_to)
        # Or an answer about a problem would reach teams that may not read the problem yet.
        row.contest_problem_id = row.contest_problem_id or earlier.contest_problem_id
        row.category = row.category or earlier.category
    return row


def _repeated(tx: Transaction, row: Clarification) -> str | None:
    alike = ("contest_id", "sender_id", "recipient_id", "reply_to", "contest_problem_id", "text")
    return tx.session.scalar(
        select(Clarification.external_id)
        .filter_by(**{name: getattr(row, name) for name in alike})
        .where(Clarification.time.between(row.time - REPEAT_WITHIN, row.time + REPEAT_WITHIN))
    )


def _store(tx: Transaction, row: Clarification) -> str:
    if row.reply_to is not None and row.sender_id is None:
        question = _find(tx, row.contest_id, row.reply_to)
        question.is_open, question.claimed_by = False, None
    tx.session.add(row)
    tx.log(EventKind.CLARIFICATION, row.external_id, row.contest_id)
    return row.external_id


def _store_for_jury(tx: Transaction, row: Clarification, message: Message) -> str:
    party = f"to team {message.to_team}" if message.to_team else "to all teams"
    party = f"for team {message.from_team}" if message.from_team else party
    tx.audit(row.contest_id, f"Sent clarification {row.external_id} {party}")
    return _store(tx, row)


def _note(tx: Transaction, question: Clarification, verb: str) -> None:
    """No other audience may hear of it: the Contest API's object has not changed."""
    tx.log(EventKind.REVIEW, question.external_id, question.contest_id)
    tx.audit(question.contest_id, f"{verb} question {question.external_id}")


def _refuse_if_claimed(tx: Transaction, question: Clarification) -> None:
    if question.claimed_by not in (None, tx.actor.name):
        raise ConflictError(f"{question.claimed_by} has claimed that question. Take it over first.")


def _locked_question(tx: Transaction, contest_id: int, external_id: str) -> Clarification:
    lock_contest(tx, contest_id)
    if (found := _find(tx, contest_id, external_id)).sender_id is None:
        raise RefusedError(f"Clarification {external_id} is not a team's question.")
    return found


def _find(tx: Transaction, contest_id: int, external_id: str) -> Clarification:
    if "\0" not in external_id and (found := _lookup(tx, contest_id, external_id)):
        return found
    raise NotFoundError(f"The contest has no clarification {external_id!r}.")


def _lookup(tx: Transaction, contest_id: int, external_id: str) -> Clarification | None:
    return tx.session.scalar(
        select(Clarification).filter_by(contest_id=contest_id, external_id=external_id)
    )

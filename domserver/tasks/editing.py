"""Changes of a contest that take long: large tests, statements to render, and deleting it."""

from typing import NamedTuple

from domserver.actions import deleting, problem_edits
from domserver.progress import Progress
from domserver.storage.store import current_store
from domserver.tasks import Outcome
from domserver.tasks.importing import Upload


class NewTest(NamedTuple):
    contest: int
    problem: str
    name: str
    files: tuple[Upload | None, Upload | None]
    is_new: bool


class NewStatement(NamedTuple):
    contest: int
    problem: str
    manifest: str
    language: str
    file: Upload


def put_test(given: NewTest, _progress: Progress) -> Outcome:
    test_input, answer = (it and it.path for it in given.files)
    notes = problem_edits.put_test(*given[:3], (test_input, answer), given.is_new)
    return Outcome(message=f"The test {given.name} is saved.", notes=notes)


def put_statement(given: NewStatement, _progress: Progress) -> Outcome:
    model, file = current_store().blobs.problem(given.manifest), given.file
    notes = problem_edits.put_statement(
        given.contest, model, given.problem, given.language, file.path, file.filename
    )
    return Outcome(message="The statement is saved.", notes=notes)


def erase_contest(given: int, progress: Progress) -> Outcome:
    deleting.erase_contest(given, progress)
    return Outcome(message="The contest is deleted.")

"""Changing a contest's problems by hand: how they are listed, their tests and their statements."""

import codecs
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, cast, get_args

from msgspec.structs import replace

from domserver.actions import action
from domserver.actions.adjustments import find_part
from domserver.actions.contests import lock_for_change
from domserver.actions.importing.rows import ContestImport, assign
from domserver.actions.setup import store_file
from domserver.actions.versions import apply_edits, queue_verification
from domserver.edits import Edits
from domserver.edits.tests import TestFiles, files_of
from domserver.errors import ConflictError, NotFoundError, RefusedError
from domserver.formats.problem_files import check_statements
from domserver.formats.problem_records import free_labels
from domserver.storage.models.log import EventKind
from domserver.storage.models.problems import ContestProblem
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.faults import Faults
from judgehost.contract.problem import Blob, File, Problem, Statement, StatementFormat

STATEMENT_FORMATS = get_args(StatementFormat)
_HEAD_BYTES = 64 << 10


@action
def arrange_problems(
    tx: Transaction,
    contest_id: int,
    changes: Mapping[str, Mapping[str, Any]],
    positions: Mapping[str, int],
    relabel: bool = False,
) -> None:
    """`changes` has some of label, name, color, rgb and points. Positions count from 1."""
    rows = ContestImport(tx, lock_for_change(tx, contest_id)).rows(ContestProblem)
    for name in {*changes, *positions} - rows.keys():
        raise NotFoundError(f"The contest has no problem {name!r}.")
    order = sorted(rows.keys() - positions.keys(), key=lambda name: rows[name].ordinal)
    for name in sorted(positions, key=positions.__getitem__):
        order.insert(positions[name] - 1, name)
    for ordinal, (name, letter) in enumerate(zip(order, free_labels(set()), strict=False)):
        wanted = {**changes.get(name, {}), "ordinal": ordinal} | (
            {"label": letter} if relabel else {}
        )
        said = [f"{key}={it}" for key, it in wanted.items() if getattr(rows[name], key) != it]
        if assign(rows[name], **wanted):
            tx.log(EventKind.PROBLEM, name, contest_id)
            tx.audit(contest_id, f"Changed problem {name}: {', '.join(said)}")
    labels = [row.label for row in rows.values()]
    if twin := next((it for it in labels if labels.count(it) > 1), None):
        raise RefusedError(f"Two problems would have the label {twin}.")


def put_test(
    contest_id: int, problem: str, test: str, files: tuple[Path | None, Path | None], is_new: bool
) -> list[str]:
    """The input and the answer. A test that exists keeps the one that is None. Returns notes."""
    if is_new:
        test = test if test.startswith(("sample/", "secret/")) else f"secret/{test}"
        if not re.fullmatch(r"\w+(/\w[\w.+-]{0,99}){1,8}", test, re.ASCII):
            raise RefusedError(f"{test!r} is not a test's name, such as secret/42 or sample/3.")
    if not (all(files) if is_new else any(files)):
        raise RefusedError(f"Give an input {'and' if is_new else 'or'} an answer.")
    _put_test(contest_id, problem, test, [store_file(it) if it else None for it in files], is_new)
    return [
        f"The {kind} has Windows line ends or a byte order mark, which programs get as they are."
        for kind, path in zip(TestFiles._fields, files, strict=True)
        if path and _is_from_windows(path)
    ]


def _is_from_windows(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return head.startswith(codecs.BOM_UTF8) or b"\r\n" in head


@action
def _put_test(
    tx: Transaction, contest_id: int, name: str, test: str, blobs: list[Blob | None], is_new: bool
) -> None:
    problem, package, current = _open(tx, contest_id, name)
    old = files_of(current, test)
    if not old and not is_new:
        raise NotFoundError(f"The problem has no test {test!r}.")
    files = TestFiles._make(new or kept for new, kept in zip(blobs, old or blobs, strict=True))
    if old and is_new and old != files:
        raise ConflictError(f"The problem has a test {test} already. Replace that one.")
    edits = problem.edits.with_test(package, test, files)
    _change(tx, problem, edits, f"{'Added' if is_new else 'Replaced'} the test {test}")


@action
def remove_test(tx: Transaction, contest_id: int, name: str, test: str) -> None:
    problem, package, current = _open(tx, contest_id, name)
    if not files_of(current, test):
        raise NotFoundError(f"The problem has no test {test!r}.")
    _change(tx, problem, problem.edits.with_test(package, test, None), f"Removed the test {test}")


@action
def restore_test(tx: Transaction, contest_id: int, name: str, test: str) -> None:
    """As the package has it, if at all."""
    problem, package, _ = _open(tx, contest_id, name)
    if test not in (it.name for it in problem.edits.tests):
        raise NotFoundError(f"No test {test!r} was changed.")
    edits = problem.edits.with_test(package, test, files_of(package, test))
    _change(tx, problem, edits, f"Undid the change of the test {test}")


def put_statement(
    contest_id: int, problem: Problem, name: str, language: str, path: Path, filename: str
) -> list[str]:
    """Returns notes. It can show the images of `problem`, the current version."""
    kind = Path(filename).suffix.lower()[1:]
    if kind not in STATEMENT_FORMATS:
        raise RefusedError(f"A statement's name ends in .{', .'.join(STATEMENT_FORMATS)}.")
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?", language):
        raise RefusedError(f"{language!r} is not a language's code, such as en or pt-BR.")
    beside = next((it.file.name for it in problem.statements if it.format != "pdf"), "problem")
    place = str(PurePosixPath(beside).with_name(f"problem.{language}.{kind}"))
    statement = Statement(language, cast(StatementFormat, kind), File(place, store_file(path)))
    blobs = (file.blob.sha256 for file in (*problem.statement_files, statement.file))
    faults = Faults()
    paths = {blob: current_store().blobs.path(blob) for blob in blobs}
    check_statements(replace(problem, statements=(statement,)), paths, faults)
    faults.raise_any()
    set_statement(contest_id, name, language, statement)
    return faults.notes


@action
def set_statement(
    tx: Transaction, contest_id: int, name: str, language: str, statement: Statement | None
) -> None:
    """With None, the package's own is back."""
    problem, package, _ = _open(tx, contest_id, name)
    edits = problem.edits.with_statement(package, language, statement)
    _change(
        tx, problem, edits, f"{'Replaced' if statement else 'Restored'} the {language} statement"
    )


def _open(tx: Transaction, contest_id: int, name: str) -> tuple[ContestProblem, Problem, Problem]:
    """With the problem as its package has it, and as it is."""
    lock_for_change(tx, contest_id)
    problem, read = find_part(tx, ContestProblem, contest_id, name), current_store().blobs.problem
    return problem, read(problem.version.imported), read(problem.version.manifest)


def _change(tx: Transaction, problem: ContestProblem, edits: Edits, said: str) -> None:
    try:
        is_renewed = apply_edits(tx, problem, edits)
    except ValueError as error:
        raise RefusedError(f"Nothing was changed, since {error}.") from None
    if is_renewed:
        tx.audit(problem.contest_id, f"{said} of problem {problem.external_id}")
        queue_verification(tx, problem)

"""Creating, copying and editing a contest."""

from pathlib import Path

from domserver.actions import action
from domserver.actions.contests import lock_contest, log_contest
from domserver.errors import RefusedError
from domserver.storage.store import current_store
from domserver.storage.writing import Transaction
from judgehost.contract.problem import Blob, File

PROBLEMSET_KINDS = (".pdf", ".html", ".txt")


def set_problemset(contest_id: int, path: Path | None, filename: str = "") -> None:
    """All statements in one document. None removes it."""
    file = None
    if path:
        if (kind := Path(filename).suffix.lower()) not in PROBLEMSET_KINDS:
            raise RefusedError(f"A problem set's name ends in {', '.join(PROBLEMSET_KINDS)}.")
        file = File(f"problemset{kind}", Blob.of_file(path))
        current_store().blobs.put(file.blob.sha256, path)
        current_store().blobs.sync()
    _set_problemset(contest_id, file)


@action
def _set_problemset(tx: Transaction, contest_id: int, file: File | None) -> None:
    contest = lock_contest(tx, contest_id)
    contest.problemset = file
    tx.audit(contest_id, f"{'Uploaded' if file else 'Removed'} the problem set")
    log_contest(tx, contest)

"""Imports of uploaded files."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from domserver.actions import setup
from domserver.actions.importing import import_contest, pieces
from domserver.errors import RefusedError
from domserver.formats.contest_package import open_contest_package
from domserver.formats.contest_settings import id_from, read_contest
from domserver.formats.listings import Listings
from domserver.formats.problem_records import read_problems
from domserver.progress import Progress
from domserver.storage.store import current_store
from domserver.tasks import Outcome
from judgehost.contract.faults import Faults

MAX_UPLOAD_BYTES = 32 << 30


class Upload(NamedTuple):
    blob: str
    filename: str

    @classmethod
    def of(cls, stream: IO[bytes], filename: str | None) -> "Upload":
        return cls(current_store().blobs.put_temporary(stream), filename or "")

    @property
    def path(self) -> Path:
        return current_store().blobs.path(self.blob).absolute()

    @property
    def id(self) -> str:
        return id_from(PurePath(self.filename.replace("\\", "/")).stem)


class ForContest(NamedTuple):
    key: int
    uploads: list[Upload]


class WholeContest(NamedTuple):
    upload: Upload
    reset_passwords: bool = False
    force: bool = False


def import_package(given: WholeContest, progress: Progress) -> Outcome:
    """A contest package's zip, or an event feed. The value is the contest's id."""
    name = given.upload.id + ".zip" * given.upload.filename.lower().endswith(".zip")
    with (
        _named({name: given.upload}) as folder,
        open_contest_package(folder / name, progress) as package,
    ):
        imported = import_contest(package, given.reset_passwords, progress, given.force)
    return Outcome(message=imported.summary, notes=imported.notes, value=package.contest.id)


def import_settings(given: Upload, _progress: Progress) -> Outcome:
    """A contest.yaml or contest.json. The value is the contest's id."""
    with _listed("contest", given) as listings:
        record = read_contest(listings, None)
    return Outcome(notes=listings.faults.notes + pieces.import_settings(record), value=record.id)


def import_problem_list(given: ForContest, progress: Progress) -> Outcome:
    """A problems.yaml, problems.json or problemset.yaml. The value is the problems' ids."""
    with _listed("problems", given.uploads[0]) as listings:
        records = read_problems(listings, None, ExitStack(), progress, needs_packages=False)
    notes = listings.faults.notes + pieces.list_problems_ahead(given.key, records)
    return Outcome(notes=notes, value=[record.id for record in records])


def import_problems(given: ForContest, progress: Progress) -> Outcome:
    """Zips, each named after its problem. The value is the problems' ids."""
    ids = [upload.id for upload in given.uploads]
    _refuse_twins(ids)
    with _named({f"{upload.id}.zip": upload for upload in given.uploads}) as folder:
        done = pieces.upload_problems(given.key, {it: folder / f"{it}.zip" for it in ids}, progress)
    return Outcome(message=str(done), notes=done.notes, value=ids)


def import_problemset(given: ForContest, _progress: Progress) -> Outcome:
    setup.set_problemset(given.key, given.uploads[0].path, given.uploads[0].filename)
    return Outcome(message="The problem set is saved.")


def _refuse_twins(ids: Sequence[str]) -> None:
    if twin := next((it for it in ids if ids.count(it) > 1), None):
        raise RefusedError(f"Two of the files are named after the problem {twin}.")


@contextmanager
def _named(uploads: dict[str, Upload]) -> Iterator[Path]:
    """A folder in which they have these names, by which the readers go."""
    with tempfile.TemporaryDirectory(prefix="juryroom-upload-") as folder:
        for name, upload in uploads.items():
            Path(folder, name).symlink_to(upload.path)
        yield Path(folder)


@contextmanager
def _listed(kind: str, upload: Upload) -> Iterator[Listings]:
    extension = "json" if upload.filename.lower().endswith(".json") else "yaml"
    with _named({f"{kind}.{extension}": upload}) as folder:
        listings = Listings(folder, Faults())
        yield listings
    listings.check_spelling()
    listings.faults.raise_any()

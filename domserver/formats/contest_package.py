"""Reads a CLICS contest package, or an event feed."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from domserver.formats import event_feed
from domserver.formats.archive import Adjustments, read_adjustments
from domserver.formats.contest_settings import ContestRecord, own_settings, read_contest
from domserver.formats.history import History, read_history, read_judgement_types
from domserver.formats.listings import Listings, identifier
from domserver.formats.past_clarifications import PastClarification, read_clarifications
from domserver.formats.problem_records import ProblemRecord, read_problems
from domserver.formats.roster import Roster, read_roster
from domserver.progress import Progress, silently
from domserver.scoring.judgement_types import JudgementType
from judgehost.contract import values
from judgehost.contract.archives import open_package
from judgehost.contract.documents import DocumentError
from judgehost.contract.faults import Faults, PackageError
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import OUTPUT_LANGUAGE, Blob, File
from judgehost.contract.verdicts import Verdict

MAX_FILES = 2_000_000  # each submission has one
PROBLEMSET_KINDS = (".pdf", ".html", ".txt")


@dataclass(frozen=True)
class ContestPackage:
    contest: ContestRecord
    languages: dict[str, str | None]  # by id; with a name if it cannot be judged here
    problems: list[ProblemRecord]  # in scoreboard order
    roster: Roster
    judgement_types: list[JudgementType]
    history: History
    clarifications: list[PastClarification]
    adjustments: Adjustments | None  # of an export
    problemset: File | None
    paths: dict[str, Path]  # where the blobs of these two lie
    notes: list[str]

    @property
    def summary(self) -> str:
        counts = {
            "problem": len(self.problems),
            "team": len(self.roster.teams or []),
            "account": len(self.roster.accounts),
        }
        if self.history.submissions:
            counts["submission"] = len(self.history.submissions)
        return ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


@contextmanager
def open_contest_package(path: Path, progress: Progress = silently) -> Iterator[ContestPackage]:
    """Raises PackageError with every fault. Unpacked files last until the block ends."""
    faults = Faults()
    with ExitStack() as stack:
        folder, listings = _open(path, faults, stack)
        if not listings.file_of("contest"):
            raise PackageError(
                [f"contest.yaml: is missing, so {path.name} is not a contest package"]
            )
        package = _read(listings, folder, stack, progress)
        listings.check_spelling()
        faults.raise_any()
        yield package


def _open(path: Path, faults: Faults, stack: ExitStack) -> tuple[Path, Listings]:
    """The folder with the problems and sources, and the lists."""

    def new_folder() -> Path:
        return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="juryroom-feed-")))

    if path.is_file() and not _is_zip(path):
        folder, feed = new_folder(), path
    else:
        top = folder = stack.enter_context(open_package(path, MAX_FILES))
        if not Listings(top, faults).file_of("contest") and (top / "config").is_dir():
            folder = top / "config"  # as PC² has it
        feeds = (it / name for it in (top, folder) for name in event_feed.FEED_NAMES)
        feed = next(filter(Path.is_file, feeds), path)
        if feed is path or Listings(folder, faults).path_of("submissions.json"):
            return folder, Listings(folder, faults)
    # The feed tells what happened. Only the package knows the accounts and our options.
    lists = new_folder()
    event_feed.write_package(feed, lists, faults, own_settings(Listings(folder, faults)))
    for accounts in folder.glob("accounts.*"):
        (lists / accounts.name).symlink_to(accounts.absolute())
    return folder, Listings(lists, faults)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".zip" or file.read(2) == b"PK"


def _read(listings: Listings, folder: Path, stack: ExitStack, progress: Progress) -> ContestPackage:
    faults = listings.faults
    has_history = listings.path_of("submissions.json") is not None
    contest = read_contest(listings, folder.resolve().name)
    languages = _languages(listings, has_history)
    problems = read_problems(listings, folder, stack, progress, not has_history)
    if any(problem.content.problem.output_only for problem in problems):
        languages[OUTPUT_LANGUAGE] = None
    roster = read_roster(listings)
    types = read_judgement_types(listings)
    adjustments, paths = read_adjustments(folder, faults)
    if adjustments:
        contest, problems = _adjusted(contest, problems, adjustments)
    known = {
        "language": languages,
        "problem": {problem.id for problem in problems},
        "team": {team.id for team in roster.teams or ()},
        "judgement type": {*Verdict, *(kind.id for kind in types)},
    }
    members = defaultdict(list)
    for team in roster.teams or ():
        for group in team.group_ids or ():
            members[group].append(team.id)
    # After any fault, these would only repeat it.
    clarifications = [] if faults.faults else read_clarifications(listings, known, members)
    # An export's instants are exact, and it brings the outages and windows that go with them.
    history = read_history(listings, folder, None if adjustments else contest.schedule.start, known)
    return ContestPackage(
        *(contest, languages, problems, roster, types, history, clarifications, adjustments),
        problemset=_problemset(folder, paths),
        paths=paths,
        notes=faults.notes,
    )


def _adjusted(
    contest: ContestRecord, problems: list[ProblemRecord], adjustments: Adjustments
) -> tuple[ContestRecord, list[ProblemRecord]]:
    if adjustments.held_freeze:
        planned = replace(contest.schedule, freeze_duration=adjustments.freeze_duration)
        contest = replace(contest, schedule=planned)
    if adjustments.penalty_time is not None:
        contest.options.setdefault("penalty_time", adjustments.penalty_time)
    own = adjustments.problems
    return contest, [
        replace(it, points=own[it.id].points) if it.id in own else it for it in problems
    ]


def _problemset(folder: Path, paths: dict[str, Path]) -> File | None:
    names = (f"{home}problemset{kind}" for home in ("contest/", "") for kind in PROBLEMSET_KINDS)
    if path := next((folder / name for name in names if (folder / name).is_file()), None):
        blob = Blob.of_file(path)
        paths[blob.sha256] = path
        return File(path.name, blob)
    return None


def _is_bapctools_table(listings: Listings) -> bool:
    """It keeps the commands for each language in a file of that name."""
    try:
        document = listings.document("languages")
    except DocumentError:
        return False
    return isinstance(document, dict) and all(isinstance(it, dict) for it in document.values())


def _languages(listings: Listings, has_history: bool) -> dict[str, str | None]:
    if not (file := listings.file_of("languages")) or _is_bapctools_table(listings):
        return dict.fromkeys(all_languages())
    languages: dict[str, str | None] = {}
    for entry in listings.entries("languages"):
        language = entry.require("id", identifier)
        if language and language in all_languages():
            languages[language] = None
        elif language and has_history:
            languages[language] = entry.get("name", values.text) or language
        elif language:
            entry.note("id", f"{language} is left out, since there is no such language here")
    if not languages:
        listings.faults.add(file, f"names none of the languages {', '.join(all_languages())}")
    return languages

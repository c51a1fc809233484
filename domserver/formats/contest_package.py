"""Reads a CLICS contest package."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from domserver.formats.contest_settings import ContestRecord, read_contest
from domserver.formats.history import History, read_history, read_judgement_types
from domserver.formats.listings import Listings, identifier
from domserver.formats.problem_records import ProblemRecord, read_problems
from domserver.formats.roster import Roster, read_roster
from domserver.progress import Progress, silently
from domserver.scoring.judgement_types import JudgementType
from judgehost.contract import values
from judgehost.contract.archives import open_package
from judgehost.contract.faults import Faults, PackageError
from judgehost.contract.languages import all_languages
from judgehost.contract.problem import OUTPUT_LANGUAGE
from judgehost.contract.verdicts import Verdict


@dataclass(frozen=True)
class ContestPackage:
    contest: ContestRecord
    languages: dict[str, str | None]  # by id; with a name if it cannot be judged here
    problems: list[ProblemRecord]  # in scoreboard order
    roster: Roster
    judgement_types: list[JudgementType]
    history: History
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
        folder = stack.enter_context(open_package(path))
        listings = Listings(folder, faults)
        if not listings.file_of("contest"):
            raise PackageError([f"contest.yaml: is missing, so {path} is not a contest package"])
        has_history = listings.path_of("submissions.json") is not None
        contest = read_contest(listings, folder.resolve().name)
        languages = _languages(listings, has_history)
        problems = read_problems(listings, folder, stack, progress, not has_history)
        if any(problem.content.problem.output_only for problem in problems):
            languages[OUTPUT_LANGUAGE] = None
        roster = read_roster(listings)
        types = read_judgement_types(listings)
        known = {
            "language": languages,
            "problem": {problem.id for problem in problems},
            "team": {team.id for team in roster.teams or ()},
            "judgement type": {*Verdict, *(kind.id for kind in types)},
        }
        # After any fault, these would only repeat it.
        history = History([], {})
        if not faults.faults:
            history = read_history(listings, folder, contest.schedule.start, known)
        if listings.path_of("event-feed.ndjson") and not has_history:
            faults.note("event-feed.ndjson", "is left out. A history is read from submissions.json")
        package = ContestPackage(contest, languages, problems, roster, types, history, faults.notes)
        listings.check_spelling()
        faults.raise_any()
        yield package


def _languages(listings: Listings, has_history: bool) -> dict[str, str | None]:
    if not (file := listings.file_of("languages")):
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

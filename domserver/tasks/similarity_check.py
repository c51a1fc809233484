"""Checks a contest's submissions for copies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from domserver.actions.similarity import Finding, begin_check, end_check, record_findings
from domserver.auth.audience import JURY
from domserver.errors import RefusedError
from domserver.progress import Progress
from domserver.queries import similarity as queries
from domserver.queries.contests import ContestView, get_contest
from domserver.queries.problems import ProblemView, list_problems
from domserver.similarity.behaviour import Entry, History, Sign
from domserver.similarity.fingerprints import Hashes, all_runs, fingerprint
from domserver.similarity.habits import style_of, without_library
from domserver.similarity.outliers import compare
from domserver.similarity.passages import passages
from domserver.similarity.sources import MAX_SOURCE_BYTES
from domserver.similarity.tokens import Tokens, tokenise
from domserver.storage.base import db
from domserver.storage.models.similarity import Distribution, Match, SourceKind
from domserver.storage.store import current_store
from domserver.tasks import Outcome
from judgehost.contract.languages import guess_language
from judgehost.contract.problem import OUTPUT_LANGUAGE

BINS = 20
_MAX_NOTES = 100
_READ_BATCH = 200
_WRITE_BATCH = 50  # cases; a submission never waits long behind them
_PER_OTHER_PROBLEM = 0.25  # on which the same teams are flagged


class _Outside(NamedTuple):
    key: int
    tokens: Tokens


class _Pair(NamedTuple):
    first: Entry | _Outside
    second: Entry
    score: float
    distribution: Distribution

    @property
    def teams(self) -> frozenset[str | None]:
        """All outside sources count as one party."""
        first = self.first.program.owner if isinstance(self.first, Entry) else None
        return frozenset((first, self.second.program.owner))


def check_contest(contest_id: str, progress: Progress) -> Outcome:
    contest = get_contest(contest_id, JURY)
    check_id = begin_check(contest.key)
    check = _Check(contest)
    total = queries.count_submissions(contest)
    entries = [it for it in progress(check.read(), total, "Reading submissions") if it]
    history, by_problem = History(entries), defaultdict(list)
    for entry in entries:
        by_problem[entry.problem_key].append(entry)

    pairs: list[_Pair] = []
    for key, submitted in progress(iter(by_problem.items()), len(by_problem), "Comparing"):
        pairs += check.flag(key, submitted, history)
    flagged_on = defaultdict(set)
    for pair in pairs:
        flagged_on[pair.teams].add(pair.second.problem_key)

    starts = range(0, len(pairs), _WRITE_BATCH)
    for start in progress(iter(starts), len(starts), "Matching passages"):
        batch = pairs[start : start + _WRITE_BATCH]
        findings = [check.finding(it, history, flagged_on[it.teams]) for it in batch]
        db.session.close()
        record_findings(contest.key, check_id, findings)
    end_check(contest.key, check_id, len(entries), check.distributions)
    db.session.close()
    count = queries.count_open_cases(contest)
    cases = "1 case is" if count == 1 else f"{count:,} cases are"
    message = f"Compared {len(entries):,} submissions. {cases} open."
    return Outcome(message=message, notes=check.left_out[:_MAX_NOTES])


class _Check:
    def __init__(self, contest: ContestView) -> None:
        self.contest = contest
        self.problems = {it.key: it for it in list_problems(contest, JURY)}
        self.distributions: list[Distribution] = []
        self.left_out: list[str] = []
        self.outside = defaultdict(list)
        given = defaultdict(list)
        for source in queries.list_sources(contest):
            is_given = source.kind is SourceKind.GIVEN
            tokens = tokenise({source.name: source.content}, whole=is_given)
            if is_given:
                given[source.contest_problem_id].append(tokens)
            else:
                self.outside[source.contest_problem_id].append(_Outside(source.id, tokens))
        self.ignored: dict[int, Hashes] = {
            key: all_runs([*given[None], *given[key], *_supplied(problem)])
            for key, problem in self.problems.items()
        }
        self.tokens_of = lru_cache(_READ_BATCH)(lambda key: tokenise(queries.files_of([key])[key]))

    def read(self) -> Iterator[Entry | None]:
        """None for a submission that came too late, or that has no source."""
        problem_keys = {it.id: key for key, it in self.problems.items()}
        for batch in queries.submission_batches(self.contest, _READ_BATCH):
            counting = (it for it in batch if it.in_time or it.ignored)
            keys = [it.key for it in counting if it.language != OUTPUT_LANGUAGE]
            files, addresses = queries.files_of(keys), queries.addresses_of(keys)
            db.session.close()
            for it in batch:
                if it.key not in files or not (problem := problem_keys.get(it.problem_id)):
                    yield None
                    continue
                try:
                    tokens = tokenise(files[it.key])
                except RefusedError as error:
                    self.left_out.append(f"Submission {it.number} is left out: {error}")
                    continue
                yield Entry(
                    key=it.key,
                    team_name=it.team_name,
                    problem_key=problem,
                    time=it.time,
                    address=addresses[it.key],
                    is_accepted=bool(it.verdict and it.verdict.solved),
                    program=fingerprint(it.team_id, tokens, self.ignored[problem]),
                    style=style_of(b"\n".join(files[it.key].values())),
                )

    def flag(self, problem: int, entries: list[Entry], history: History) -> Iterator[_Pair]:
        outside = self.outside[problem]
        sides: list[Entry | _Outside] = [*outside, *sorted(entries, key=lambda it: it.time)]
        programs = [
            without_library(it.program, history.other_solutions(it))
            if isinstance(it, Entry)
            else replace(
                fingerprint(f" {it.key}", it.tokens, self.ignored[problem]), is_outside=True
            )
            for it in sides
        ]
        for field in compare(programs):
            counts, _ = np.histogram(field.closest, BINS, (0, 1))
            shown = Distribution(problem, field.language, tuple(counts.tolist()), field.threshold)
            self.distributions.append(shown)
            for first, second, score in field.flags:
                if isinstance(later := sides[second], Entry):
                    yield _Pair(sides[first], later, score, shown)

    def finding(self, pair: _Pair, history: History, flagged_on: set[int]) -> Finding:
        first, second, score, distribution = pair
        earlier = first if isinstance(first, Entry) else None
        one = first.tokens if isinstance(first, _Outside) else self.tokens_of(first.key)
        other = self.tokens_of(second.key)
        found = passages(one, other, self.ignored[second.problem_key])
        share = sum(it.tokens for it in found) / len(other.symbols)
        signs = list(history.signs(earlier, second))
        if others := sorted(self.problems[it].label for it in flagged_on - {second.problem_key}):
            who = "The same teams are" if earlier else "The team matches an outside source, and is"
            problems = f"problem{'s' * (len(others) > 1)} {', '.join(others)}"
            signs.insert(
                0, Sign(_PER_OTHER_PROBLEM * len(others), f"{who} flagged on {problems} too.")
            )
        summary = (
            f"{share:.0%} of the working code of {second.team_name} matches, in {len(found)} "
            f"passage{'s' * (len(found) != 1)}. The pair scores {score:.2f}, and among this "
            f"problem's submissions in {distribution.language} a pair stands out from "
            f"{distribution.threshold:.2f}."
        )
        return Finding(
            source_id=None if earlier else first.key,
            first_id=earlier.key if earlier else None,
            second_id=second.key,
            score=score,
            suspicion=score + sum(it.weight for it in signs),
            distribution=distribution,
            matches=tuple(Match(it.first, it.second) for it in found),
            evidence=(summary, *(it.text for it in signs)),
        )


def _supplied(problem: ProblemView) -> Iterator[Tokens]:
    """The sources that come with the problem: attachments, and what is compiled with a solution."""
    blobs = current_store().blobs
    model = blobs.problem(problem.manifest)
    for file in (*model.attachments, *(file for it in model.included for file in it.files)):
        is_source = guess_language([file.name]) or file.name.endswith((".h", ".hpp"))
        if is_source and file.blob.size <= MAX_SOURCE_BYTES:
            yield tokenise({file.name: blobs.read(file.blob.sha256)}, whole=True)

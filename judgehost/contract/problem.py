"""The problem model, into which every package format is read.

The server stores a problem version as the JSON of a `Problem`, so a new field needs a default.
docs/problems.md says how each format maps onto it.
"""

import hashlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]

# The language of a solution to an output-only problem. Its files are named by
# `TestCase.output_name`. Every host offers it, in this version.
OUTPUT_LANGUAGE, OUTPUT_VERSION = "output", "1"


class Blob(Struct, frozen=True):
    """Names a file's content, wherever it is kept."""

    sha256: Sha256
    size: int

    @classmethod
    def of_bytes(cls, content: bytes) -> Self:
        return cls(hashlib.sha256(content).hexdigest(), len(content))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(hashlib.file_digest(file, "sha256").hexdigest(), file.tell())


class File(Struct, frozen=True):
    name: str  # a relative path with forward slashes
    blob: Blob
    executable: bool = False


# How a validator is called, and how it answers.
Convention = Literal["icpc", "testlib", "cms"]


class Program(Struct, frozen=True, omit_defaults=True):
    """A jury's program.

    With no language, it has a `build` script, a `run` script or both. `run` may be a binary.
    """

    name: str
    files: tuple[File, ...]
    language: str | None
    convention: Convention = "icpc"


class TestCase(Struct, frozen=True, omit_defaults=True):
    name: str  # "sample/..." or "secret/...", without extension
    input: Blob
    answer: Blob
    validator_args: tuple[str, ...] = ()
    args: tuple[str, ...] = ()  # for the submission's command line
    files: tuple[File, ...] = ()  # copied into the submission's working folder
    points: Decimal | None = None  # its own worth, in place of what its group gives a test
    output_name: str | None = None  # output-only: the submitted file that answers it

    @property
    def is_sample(self) -> bool:
        return self.name.startswith("sample/")


Aggregation = Literal["sum", "min", "max", "avg", "product", "pass-fail", "custom"]
ValidatorScores = Literal["none", "required", "optional", "bounded"]


class Group(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A node of a scored problem's tree. It is accepted with a score, or rejected with none."""

    name: str  # unique in the tree; the root's is ""
    members: "tuple[str | Group, ...]"  # tests by name, and groups. Groups may share a test.
    # "product" is max_score times each test's share of it; "pass-fail" is max_score.
    # "custom" leaves verdict and score to the problem's grader.
    aggregation: Aggregation = "sum"
    accepts: Literal["all", "any", "always"] = "all"  # how many members must be accepted
    stops_at_rejection: bool = False  # members after the first rejected one are left out
    keeps_score: bool = False  # even when it is rejected, as in DOMjudge
    worst_error: bool = False  # a rejection takes its worst member's verdict, not its first's
    # An accepted test's worth. With None it is max_score, which a sum divides among its tests.
    accept_score: Decimal | None = None
    reject_score: Decimal = Decimal(0)
    min_score: Decimal | None = None  # a score outside these two is the jury's fault
    max_score: Decimal | None = None
    requires: tuple[str, ...] = ()  # groups whose every test must be accepted
    ignored: bool = False  # its parent leaves it out, as with samples that score nothing
    grader_args: tuple[str, ...] = ()

    def walk(self) -> Iterator["Group"]:
        yield self
        for member in self.members:
            if isinstance(member, Group):
                yield from member.walk()

    def test_names(self) -> Iterator[str]:
        return (it for group in self.walk() for it in group.members if isinstance(it, str))


class Scoring(Struct, frozen=True, kw_only=True, omit_defaults=True):
    root: Group
    decimals: int = 6  # each subtask is rounded to these before they are added
    # What a validator says of an accepted test. "required" and "optional": a score in place of the
    # test's worth. "bounded": it may give a fraction of that worth, or a score up to it.
    validator_scores: ValidatorScores = "none"
    grader: Program | None = None  # for groups whose aggregation is "custom"


class Limits(Struct, frozen=True):
    time_s: float
    memory_mib: int = 2048
    output_mib: int = 8
    code_kib: int = 256
    compilation_time_s: float = 60
    compilation_memory_mib: int = 2048
    validation_time_s: float = 60
    validation_memory_mib: int = 2048
    validation_output_mib: int = 8
    # If set, it decides in place of the CPU time: `time_s` at the problem's reference speed.
    instructions: int | None = None


class LanguageLimits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    language: str
    time_factor: float = 1.0
    time_s: float | None = None  # wins over the factor
    memory_mib: int | None = None


class Included(Struct, frozen=True, omit_defaults=True):
    """Jury code that is compiled with a submission, and replaces files of the same name."""

    language: str  # "default" serves the languages that have none of their own
    files: tuple[File, ...]
    main: str | None = None  # the file that starts the program; None: the language's own rule
    submission_stem: str | None = None  # the name, less extension, that a lone source must get


class Manager(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A CMS communication task: one jury program talks to copies of the submission over FIFOs."""

    program: Program
    processes: int = 1
    fifo_arguments: bool = True  # the copies get the FIFOs' paths, else them as standard streams


class Sample(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What teams may see of a sample. Any part may be absent."""

    name: str
    input: Blob | None = None
    output: Blob | None = None
    interaction: Blob | None = (
        None  # "<" starts the jury's lines, ">" the team's; "---" ends a pass
    )
    input_download: Blob | None = None
    output_download: Blob | None = None
    args: tuple[str, ...] = ()
    files: tuple[File, ...] = ()

    @classmethod
    def of_test(cls, test: TestCase) -> Self:
        return cls(
            name=test.name,
            input=test.input,
            output=test.answer,
            input_download=test.input,
            output_download=test.answer,
            args=test.args,
            files=test.files,
        )


StatementFormat = Literal["tex", "md", "html", "txt", "pdf"]


class Statement(Struct, frozen=True):
    language: str
    format: StatementFormat
    file: File


class Problem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    limits: Limits
    tests: tuple[TestCase, ...]  # in judging order
    time_limit_is_missing: bool = False  # then limits.time_s only serves to derive the real one
    language_limits: tuple[LanguageLimits, ...] = ()
    languages: tuple[str, ...] | None = None  # those allowed; None allows all
    scoring: Scoring | None = None  # None: pass-fail
    lazy: bool = True  # tests that cannot change the grade are skipped

    # How a submission runs.
    input_file: str | None = None  # None: standard input
    output_file: str | None = None  # None: standard output
    allow_file_writing: bool = False
    included: tuple[Included, ...] = ()
    output_only: bool = False  # nothing runs: the submitted files are the outputs
    max_passes: int = 1  # above 1, an ICPC validator may ask for another pass
    # Talks to the submission. An ICPC one is also the only validator; what a testlib one writes
    # goes to the validators.
    interactor: Program | None = None
    manager: Manager | None = None  # decides the outcome by itself

    # How its output is checked.
    validators: tuple[Program, ...] = ()  # all must accept; with none, `comparison` decides
    validators_see_submission: bool = False  # its files lie in their working folder
    comparison: Literal["default", "exact", "white-diff"] = "default"

    # What teams see.
    statements: tuple[Statement, ...] = ()
    # All that lies beside the statements. Some of it is secret, such as notes on the solution.
    statement_files: tuple[File, ...] = ()
    attachments: tuple[File, ...] = ()
    samples: tuple[Sample, ...] | None = None  # read it through shown_samples()

    def shown_samples(self) -> tuple[Sample, ...]:
        """The only test data that teams may see."""
        if self.samples is not None:
            return self.samples
        if self.interactor or self.manager:
            return ()
        return tuple(Sample.of_test(test) for test in self.tests if test.is_sample)

    def allows(self, language: str) -> bool:
        return self.languages is None or language in self.languages

    def included_for(self, language: str) -> Included | None:
        by_language = {included.language: included for included in self.included}
        return by_language.get(language) or by_language.get("default")

    def limits_for(self, language: str) -> Limits:
        own = next((it for it in self.language_limits if it.language == language), None)
        if own is None:
            return self.limits
        time_s = own.time_s or round(self.limits.time_s * own.time_factor, 3)
        instructions = self.limits.instructions
        return structs.replace(
            self.limits,
            time_s=time_s,
            instructions=instructions and round(instructions * time_s / self.limits.time_s),
            memory_mib=own.memory_mib or self.limits.memory_mib,
        )

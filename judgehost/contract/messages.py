"""The JSON bodies of the judgehost API. docs/judgehost-api.md describes the calls."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from judgehost.contract.problem import Blob
from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import Verification

API_PATH = "/api/judgehost"
PROTOCOL_HEADER = "Juryroom-Protocol"
PROTOCOL_VERSION = 2

HEARTBEAT_S = 2.0
LEASE_S = 10.0
LONG_POLL_S = 20.0

MAX_REPORT_BYTES = 32 << 20
MAX_COMPILE_OUTPUT_BYTES = 64 << 10
MAX_EXCERPT_BYTES = 2 << 10
MAX_RUN_OUTPUT_BYTES = 32 << 10  # of each stream, in a test run
MAX_CACHED_PROBLEMS = 64

Name = Annotated[str, Meta(max_length=200)]
Seconds = Annotated[float, Meta(ge=0, le=1e6)]
Process = Annotated[str, Meta(pattern=r"^[0-9a-f]{0,32}\Z")]  # new at each start of a daemon
Kibibytes = Annotated[int, Meta(ge=0, lt=2**31)]


class SourceFile(Struct, frozen=True):
    name: str
    content: bytes


class Solution(Struct, frozen=True):
    language: str
    files: tuple[SourceFile, ...]
    entry_point: str | None = None  # None: the judge finds it
    libraries: tuple[str, ...] = ()  # the third-party ones that it may import, by import name


class RunRecord(Struct, frozen=True, kw_only=True):
    """One of the runs of a test that was repeated."""

    verdict: Verdict
    cpu_s: Seconds
    wall_s: Seconds
    memory_kib: Kibibytes


class Excerpt(Struct, frozen=True):
    """A few lines on either side of a place in a file. An ellipsis marks a line that was cut."""

    line: int  # of the place, from 1
    before: str
    after: str

    @property
    def first_line(self) -> int:
        return self.line - self.before.count("\n")


class Difference(Struct, frozen=True):
    output: Excerpt
    answer: Excerpt


class TestResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """For the jury alone. Texts are excerpts. Outputs come only with a failure or a test run."""

    name: str
    verdict: Verdict
    cpu_s: Seconds
    wall_s: Seconds
    memory_kib: Kibibytes
    message: str = ""  # the validator's, or how the program ended
    output: str = ""
    error_output: str = ""
    instructions: Annotated[int, Meta(ge=0, lt=2**62)] | None = None  # where the host counts them
    runs: Annotated[tuple[RunRecord, ...], Meta(max_length=10)] = ()  # only if it was repeated
    # What the validator gave an accepted test, if anything: points, or a share of its worth.
    score: Decimal | None = None
    fraction: Decimal | None = None
    was_stopped: bool = False  # a TLE that would have taken longer than it shows
    difference: Difference | None = None  # of a WA: the first between output and answer


class GroupResult(Struct, frozen=True):
    """What a problem's own grader said of a group."""

    name: str
    verdict: Verdict
    score: Decimal


class Judged(Struct, frozen=True, kw_only=True, tag="judged"):
    """What the submission did. `grading.grade` turns this into the verdict."""

    toolchain: Name
    compiled: bool
    compile_output: str = ""
    tests: tuple[TestResult, ...] = ()
    groups: tuple[GroupResult, ...] = ()


class Failed(Struct, frozen=True, tag="failed"):
    """The sandbox, a validator or the host failed. It uses one of the job's tries."""

    reason: str


class Released(Struct, frozen=True, tag="released"):
    """The host is stopping, and hands the job back. It uses no try."""


class Screened(Struct, frozen=True, tag="screened"):
    """The samples decided nothing, so the job goes back to its place in the queue."""


class Verified(Struct, frozen=True, tag="verified"):
    """The answer to a `VerifyTask`, also when the problem turned out not to be sound."""

    verification: Verification


Report = Judged | Screened | Verified | Failed | Released


class Claim(Struct, frozen=True):
    languages: dict[Name, Name]  # what the host can judge now: language id to toolchain version
    counts_instructions: bool = False  # only such a host gets problems that are limited by them
    libraries: dict[Name, tuple[Name, ...]] = {}  # what it could provide, by language id
    wait_s: Annotated[float, Meta(ge=0, le=LONG_POLL_S)] = LONG_POLL_S  # for work, at most
    # The problems whose data it has, by the SHA-256 of their description.
    cached: Annotated[frozenset[Name], Meta(max_length=MAX_CACHED_PROBLEMS)] = frozenset()
    process: Process = ""


class Scope(StrEnum):
    """Which tests a task runs."""

    NEEDED = "needed"
    ALL = "all"
    SCREENING = "screening"  # the samples that come first; `Screened` if more are needed
    TEST_RUN = "test_run"  # those of `runs.plan_run`


class Task(Struct, frozen=True, kw_only=True, tag="judge"):
    lease: str
    title: str  # for the host's log
    problem: Blob  # the JSON of a Problem
    solution: Solution
    scope: Scope = Scope.NEEDED
    own_input: bytes | None = None  # of a test run


class VerifyTask(Struct, frozen=True, kw_only=True, tag="verify"):
    lease: str
    title: str
    problem: Blob
    checks: Blob  # the JSON of its Checks


Work = Task | VerifyTask


class Calibration(Struct, frozen=True, kw_only=True):
    """CPU times of a fixed program. They compare only where `program` is the same."""

    program: Name  # its version, its compiler, the architecture and the kind of sandbox
    first_s: Annotated[float, Meta(gt=0, le=1e6)]  # the baseline, from the host's start
    recent_s: Annotated[float, Meta(gt=0, le=1e6)]


class Heartbeat(Struct, frozen=True, kw_only=True):
    sandbox: Name
    slots: Annotated[int, Meta(ge=0, le=10_000)]
    languages: dict[Name, Name]
    # Installed languages that fail their known-good program, each with the reason.
    withdrawn: dict[Name, str] = {}
    leases: Annotated[tuple[Name, ...], Meta(max_length=10_000)] = ()
    counts_instructions: bool = False
    calibration: Calibration | None = None  # None until the host has been idle for long enough
    libraries: dict[Name, tuple[Name, ...]] = {}  # as in a Claim
    startup_s: dict[Name, Seconds] = {}  # the CPU time that is not charged, by language id
    untuned: tuple[Name, ...] = ()  # the topics that `judgehost tune` would change
    process: Process = ""
    # The rest changes all the time.
    tests_done: dict[Name, Annotated[int, Meta(ge=0, lt=2**31)]] = {}  # by lease, once compiled
    clock_ms: Annotated[int, Meta(ge=0, lt=2**53)] | None = None  # since 1970
    free_disk_mib: Annotated[int, Meta(ge=0, lt=2**31)] | None = None


class HeartbeatReply(Struct, frozen=True):
    lost_leases: tuple[str, ...]
    name: str = ""  # the host's
    lanes: tuple[str, ...] | None = None  # those that it serves; none if it is drained

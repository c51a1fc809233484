"""The JSON API's bodies, from which its OpenAPI document is made."""

from typing import Annotated

from msgspec import Meta, Struct

from domserver.formats.sources import MAX_FILES
from domserver.storage.models.submissions import Mode

_Id = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")]


class File(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=1000)]
    content: bytes


class NewSubmission(Struct, kw_only=True, forbid_unknown_fields=True):
    """Either `code` or `files`. Files' names can tell the language, and a contest's problem."""

    problem: Annotated[_Id | None, Meta(description="A slug, or in a contest an id or label.")] = (
        None
    )
    language: _Id | None = None
    code: str | None = None
    files: Annotated[list[File], Meta(max_length=MAX_FILES)] = []
    entry_point: _Id | None = None
    mode: Mode = Mode.SUBMIT
    custom_input: Annotated[str | None, Meta(description="For `run`, in place of the samples.")] = (
        None
    )
    contest_id: Annotated[_Id | None, Meta(description="Without it, for the archive.")] = None
    client_token: Annotated[
        _Id | None, Meta(description="Repeats with the same token and content make one submission.")
    ] = None


class Sample(Struct):
    input: str | None
    output: str | None
    interaction: str | None


class Language(Struct):
    id: str
    name: str
    versions: list[str]
    time_limit_s: float | None
    memory_limit_mib: int
    compile_command: str
    run_command: str


class ListedProblem(Struct, kw_only=True):
    slug: str
    title: str
    tags: tuple[str, ...]


class Problem(ListedProblem, kw_only=True):
    contest_id: str | None
    url: str
    statement_html: str | None
    statement_pdf: str | None
    samples: list[Sample]
    time_limit_s: float | None
    memory_limit_mib: int
    languages: list[Language]


class RankedProblem(Struct):
    label: str
    solved: bool
    tries: int
    pending: int
    score: float | None


class RankedTeam(Struct):
    rank: Annotated[int | None, Meta(description="Null for a guest.")]
    team_id: str
    name: str
    solved: int
    score: float | None
    penalty_s: int
    problems: list[RankedProblem]


class Ranking(Struct):
    contest_id: str
    frozen: bool
    page: int
    pages: int
    teams: int
    rows: list[RankedTeam]


class OwnContest(Struct):
    id: str
    name: str
    running: bool


class Me(Struct):
    username: str
    contests: list[OwnContest]


class Error(Struct):
    code: int
    message: str

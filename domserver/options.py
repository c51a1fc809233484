"""A contest's options, each declared once for the package, the command line and the docs."""

from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from judgehost.contract import values

_Count = Annotated[int, Meta(ge=0, le=100_000)]


class Options(Struct, frozen=True, kw_only=True):
    scoring: Annotated[
        Literal["icpc", "ioi", "points"], Meta(description="How teams are ranked.")
    ] = "icpc"
    penalty_time: Annotated[
        _Count | None,
        Meta(description="Minutes for a wrong try. Unless set, 20 in `icpc` and 5 in `points`."),
    ] = None
    compile_error_penalty: Annotated[
        bool, Meta(description="Whether a compile error is a wrong try.")
    ] = False
    time_precision: Annotated[
        Literal["minutes", "seconds", "summed_seconds"],
        Meta(
            description="In `icpc`: round each solve down to minutes, to seconds, or only the sum."
        ),
    ] = "minutes"
    last_solve_tiebreak: Annotated[
        bool, Meta(description="In `icpc`: whether the earlier last solve wins a tie.")
    ] = True
    ioi_score: Annotated[
        Literal["subtasks", "best", "last"],
        Meta(description="In `ioi`: each subtask's best, the best submission, or the last."),
    ] = "subtasks"
    score_precision: Annotated[
        int, Meta(ge=0, le=9, description="In `ioi`: the decimals to which subtasks are rounded.")
    ] = 2
    gold_medals: Annotated[_Count, Meta(description="How many, in each ranking.")] = 4
    silver_medals: Annotated[_Count, Meta(description="How many follow the gold ones.")] = 4
    bronze_medals: Annotated[_Count, Meta(description="How many follow the silver ones.")] = 4
    icpc_verdicts: Annotated[
        bool, Meta(description="Show teams and the public MLE as RTE, and OLE as WA.")
    ] = False
    private: Annotated[
        bool, Meta(description="Only its teams and the jury can tell that the contest exists.")
    ] = False
    hide_scoreboard: Annotated[
        bool, Meta(description="Only the jury sees standings and other teams' submissions.")
    ] = False
    hold_verdicts: Annotated[
        bool, Meta(description="Show a verdict only when a jury member has verified it.")
    ] = False
    feedback: Annotated[
        Literal["verdict", "test_number", "subtasks", "failing_test"] | None,
        Meta(description="What teams learn. Unless set, `subtasks` in `ioi`, else `verdict`."),
    ] = None
    test_runs: Annotated[
        bool, Meta(description="Teams may run code on the samples and on their own input.")
    ] = True
    printing: Annotated[bool, Meta(description="Teams may send code to be printed.")] = False
    self_registration: Annotated[
        bool, Meta(description="Anyone who can reach the server may register a team.")
    ] = False
    login_by_address: Annotated[
        bool, Meta(description="A team's own computer may log in without a password.")
    ] = False

    @property
    def penalty_minutes(self) -> int:
        if self.penalty_time is None:
            return 5 if self.scoring == "points" else 20
        return self.penalty_time


OPTION_FIELDS = {field.name: field for field in msgspec.structs.fields(Options)}


def choices_of(name: str) -> tuple[str, ...]:
    kind = get_args(OPTION_FIELDS[name].type)[0]
    if kind is bool:
        return ("true", "false")
    literals = (it for it in (kind, *get_args(kind)) if get_origin(it) is Literal)
    return get_args(next(literals, None))


def description_of(name: str) -> str:
    return str(get_args(OPTION_FIELDS[name].type)[-1].description)


def options_table() -> str:
    """The reference, in Markdown."""
    rows = ["| Option | Values, the default first | Meaning |", "|---|---|---|"]
    for name, field in OPTION_FIELDS.items():
        default = [] if field.default is None else [str(field.default).lower()]
        shown = ", ".join(f"`{it}`" for it in dict.fromkeys([*default, *choices_of(name)]))
        rows.append(f"| `{name}` | {shown} | {description_of(name)} |")
    return "\n".join(rows) + "\n"


def parse_option(name: str, written: Any) -> Any:
    """Raises ValueError with the reason."""
    if name not in OPTION_FIELDS:
        raise ValueError(f"is not an option. There are: {', '.join(OPTION_FIELDS)}")
    if isinstance(OPTION_FIELDS[name].default, bool):
        return values.boolean(written)
    word = values.text(written).lower().replace("-", "_") if choices_of(name) else written
    try:
        return msgspec.convert(word or None, OPTION_FIELDS[name].type, strict=False)
    except msgspec.ValidationError as error:
        bound = str(error).partition("`int`")[2].partition(",")[0] if "=" in str(error) else ""
        expected = " or ".join(choices_of(name)) or f"a whole number{bound}"
        raise ValueError(f"expected {expected}, not {written!r}") from None

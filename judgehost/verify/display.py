"""A verification, and proposed factors, for the terminal."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from judgehost.contract.verdicts import Verdict
from judgehost.contract.verification import GroupOutcome, SolutionCheck, TimedRun, Verification
from judgehost.offline import paragraph
from judgehost.verify.factors import Proposal


def show_verification(package: str, found: Verification) -> Iterator[RenderableType]:
    outcome, colour = ("sound", "green") if found.is_sound else ("NOT sound", "red")
    yield Text(paragraph(f"{package}: {outcome}"), f"bold {colour}")
    if found.solutions:
        yield _table(found)
    if found.time_limit_s:
        origin = ", derived" if found.time_limit_is_derived else ""
        yield Text(f"Time limit: {found.time_limit_s:g} s{origin}")
    for label, run in (
        ("Slowest accepted", found.margins.slowest_accepted),
        ("Fastest too slow", found.margins.fastest_too_slow),
    ):
        if run:
            yield Text(paragraph(f"{label}: {_told(run)}"))
    if found.checked_inputs:
        yield Text(f"Inputs validated: {found.checked_inputs}")
    faults = [*found.faults, *(f"{row.name}: {it}" for row in found.solutions for it in row.faults)]
    for label, lines, style in (("Warning", found.warnings, "yellow"), ("Fault", faults, "red")):
        for line in lines:
            headline, _, details = line.partition("\n")
            yield Text(paragraph(f"{label}: {headline}", details), style)


def show_factors(proposals: Iterable[Proposal]) -> Table:
    table = Table("Language", "Factor", "Problems", "Median share of limit", "Tightest", box=None)
    for it in proposals:
        figures = f"{it.factor:g}", str(it.problems), f"{it.median_share:.0%}"
        table.add_row(it.language, *figures, Text(paragraph(it.tightest_problem)))
    return table


def _table(found: Verification) -> Table:
    groups = (paragraph(name.removeprefix("secret/")) for name in found.groups)
    table = Table(box=None)
    for header in ("Solution", *groups, "Result", "Slowest", "Expected"):
        table.add_column(Text(header), overflow="fold")
    for row in found.solutions:
        table.add_row(
            Text(paragraph(row.name)),
            *(_cell(row.groups.get(name)) for name in found.groups),
            _cell(GroupOutcome(row.verdict, row.score) if row.verdict else None),
            f"{max(row.cpu_s):.3f} s" if row.cpu_s else "",
            _as_expected(row),
        )
    return table


def _cell(outcome: GroupOutcome | None) -> Text:
    if outcome is None:
        return Text("-", "dim")
    score = "" if outcome.score is None else f" {outcome.score:f}"
    return Text(
        f"{outcome.verdict}{score}", "green" if outcome.verdict is Verdict.AC else "magenta"
    )


def _as_expected(row: SolutionCheck) -> Text:
    if row.skipped:
        return Text("skipped", "yellow")
    return Text("NO", "bold red") if row.faults else Text("yes")


def _told(run: TimedRun) -> str:
    stopped = "stopped at " if run.was_stopped else ""
    return f"{stopped}{run.cpu_s:.3f} s, {run.solution} on {run.test}"

"""Finding copied solutions in a folder, with no installation."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from domserver.cli.context import progress_bar
from domserver.errors import RefusedError

if TYPE_CHECKING:
    from domserver.similarity.fingerprints import Hashes
    from domserver.similarity.outliers import Field
    from domserver.similarity.tokens import Tokens

MAX_FILES = 100_000
_SHOWN_PAIRS, _SHOWN_PASSAGES = 10, 4


@click.command()
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a,b,score for every pair, best first.")
@click.option(
    "--given",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of code that everybody was given, which does not count. May be repeated.",
)
def similarity(folder: Path, as_csv: bool, given: tuple[Path, ...]) -> None:
    """Find copies among the files in DIR, each one submission to one problem."""
    from domserver.similarity.fingerprints import all_runs, fingerprint
    from domserver.similarity.outliers import compare

    ignored = all_runs(_tokens(it, whole=True) for it in given)
    found = sorted(it for it in folder.iterdir() if not it.name.startswith("."))
    if len(found) > MAX_FILES:
        raise RefusedError(f"{folder} has more than {MAX_FILES:,} files.")
    paths, programs = [], []
    for path in progress_bar(iter(found), len(found), "Reading"):
        try:
            programs.append(fingerprint(path.name, _tokens(path), ignored))
            paths.append(path)
        except (RefusedError, OSError) as error:
            click.echo(f"Left out: {error}", err=True)
    if not programs:
        raise RefusedError(f"{folder} has no source files. Folders inside it are not read.")
    fields = list(compare(programs))
    if as_csv:
        _print_csv(fields, paths)
    else:
        for field in fields:
            _print_report(field, paths, ignored)


def _tokens(path: Path, whole: bool = False) -> "Tokens":
    from domserver.similarity.sources import read_bytes
    from domserver.similarity.tokens import tokenise

    return tokenise({path.name: read_bytes(path)}, whole)


def _print_csv(fields: list["Field"], paths: list[Path]) -> None:
    import numpy as np

    # A spreadsheet would run a name that starts like a formula.
    names = [click.format_filename(it.name) for it in paths]
    names = [f"./{it}" if it.lstrip().startswith(("=", "+", "-", "@")) else it for it in names]
    first, second, scores = (
        np.concatenate([getattr(it.pairs, column) for it in fields])
        for column in ("first", "second", "scores")
    )
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(("a", "b", "score"))
    order = np.argsort(-scores.round(6), kind="stable")
    for part in np.array_split(order, len(order) // 10_000 + 1):
        columns = (it[part].tolist() for it in (first, second, scores.round(6)))
        rows = zip(*columns, strict=True)
        writer.writerows((names[a], names[b], f"{score:.6f}") for a, b, score in rows)


def _print_report(field: "Field", paths: list[Path], ignored: "Hashes") -> None:
    from statistics import median

    from domserver.similarity.grouping import clusters
    from domserver.similarity.passages import passages

    def name(number: int) -> str:
        return click.format_filename(paths[number].name)

    if len(field.closest) == 1:
        click.echo(f"{field.language}: 1 file, and none to compare it with.\n")
        return
    click.echo(
        f"{field.language}: {len(field.closest):,} files. A file's closest match usually scores "
        f"{median(field.closest):.2f}, and a pair stands out from {field.threshold:.2f}."
    )
    groups = clusters([it[:2] for it in field.flags])
    for number, group in enumerate(groups, 1):
        flags = [field.flags[it] for it in group]
        members = sorted({member for it in flags for member in it[:2]})
        click.echo(f"\nGroup {number}: {', '.join(map(name, members))}")
        for one, other, score in flags[:_SHOWN_PAIRS]:
            found = passages(_tokens(paths[one]), _tokens(paths[other]), ignored)
            longest = sorted(sorted(found, key=lambda it: -it.tokens)[:_SHOWN_PASSAGES])
            lines = ", ".join(f"{_lines(it.first)} ~ {_lines(it.second)}" for it in longest)
            click.echo(f"  {score:.2f}  {name(one)}  {name(other)}  lines {lines}")
    click.echo("" if groups else "No pair stands out with enough code to tell a copy by.\n")


def _lines(span: tuple[int, int]) -> str:
    return "-".join(str(it + 1) for it in dict.fromkeys(span))


COMMANDS = [similarity]

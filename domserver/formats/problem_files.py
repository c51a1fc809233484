"""Renders a problem's statements from its files, wherever those are kept."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from domserver.formats.statements import RenderedStatement, StatementError, render_statement
from judgehost.contract.faults import Faults
from judgehost.contract.problem import Problem, Statement


class _LazyFiles(Mapping[str, bytes]):
    def __init__(self, paths: Mapping[str, Path]) -> None:
        self._paths = paths

    def __getitem__(self, name: str) -> bytes:
        return self._paths[name].read_bytes()

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def render(
    problem: Problem, statement: Statement, path_of: Callable[[str], Path]
) -> RenderedStatement | None:
    """None for a PDF, which is shown as it is."""
    if statement.format == "pdf":
        return None
    files = (*problem.statement_files, statement.file)
    paths = {file.name: path_of(file.blob.sha256) for file in files}
    return render_statement(statement.format, statement.file.name, _LazyFiles(paths))


def check_statements(problem: Problem, paths: Mapping[str, Path], faults: Faults) -> None:
    for statement in problem.statements:
        try:
            rendered = render(problem, statement, paths.__getitem__)
        except StatementError as error:
            faults.add(statement.file.name, str(error))
            continue
        for warning in rendered.warnings if rendered else ():
            faults.note(statement.file.name, warning)

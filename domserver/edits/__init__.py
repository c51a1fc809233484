"""What a jury has changed about a problem, apart from the package that it came in."""

from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from domserver.edits.tests import TestEdit, TestFiles, files_of, with_test
from judgehost.contract.checks import Checks
from judgehost.contract.ordering import small_tests_first
from judgehost.contract.problem import Blob, LanguageLimits, Problem, Statement


class StatementEdit(Struct, frozen=True):
    """It stands for all statements in its language, so that none of them contradicts it."""

    statement: Statement
    original: tuple[Blob, ...]  # those of the package


class Edits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None leaves it as the package has it."""

    time_s: float | None = None
    memory_mib: int | None = None
    language_limits: tuple[LanguageLimits, ...] = ()
    lazy: bool | None = None
    small_tests_first: bool = False
    # For a package without a time limit. It is derived once, so that a fixed test cannot move it.
    derived_time_s: float | None = None
    tests: tuple[TestEdit, ...] = ()
    statements: tuple[StatementEdit, ...] = ()

    def files(self) -> Iterator[tuple[str, Blob]]:
        """What the jury has uploaded, each with a name."""
        for test in self.tests:
            for extension, blob in zip(("in", "ans"), test.files or (), strict=False):
                yield f"data/{test.name}.{extension}", blob
        for it in (edit.statement for edit in self.statements):
            yield f"statement/problem.{it.language}.{it.format}", it.file.blob

    def with_test(self, package: Problem, name: str, files: TestFiles | None) -> "Edits":
        edit = TestEdit(name, files, files_of(package, name))
        tests = (*(it for it in self.tests if it.name != name), edit)
        # Removals come last, so that a group's only test can give way to another.
        kept = sorted((it for it in tests if it.files != it.original), key=lambda it: not it.files)
        return structs.replace(self, tests=tuple(kept))

    def with_statement(self, package: Problem, language: str, new: Statement | None) -> "Edits":
        """With None, the package's own are back."""
        kept = tuple(it for it in self.statements if it.statement.language != language)
        added = (StatementEdit(new, _statements_of(package, language)),) if new else ()
        return structs.replace(self, statements=kept + added)

    def carried_to(self, package: Problem) -> tuple["Edits", list[str]]:
        """For a new package, which wins where it differs from the old. With a note on each."""
        kept, notes = structs.replace(self, tests=(), statements=()), []

        def note(what: str, stays: bool) -> None:
            fate = "stays so" if stays else "is now as the new package has it"
            notes.append(f"{what} on this server, and {fate}")

        for test in self.tests:
            tried = kept.with_test(package, test.name, test.files)
            if stays := files_of(package, test.name) == test.original and tried._suit(package):
                kept = tried
            note(f"the test {test.name} was {test.verb}", stays)
        for edit in self.statements:
            language = edit.statement.language
            if stays := _statements_of(package, language) == edit.original:
                kept = kept.with_statement(package, language, edit.statement)
            note(f"the statement in {language} was replaced", stays)
        return kept, notes

    def _suit(self, package: Problem) -> bool:
        try:
            self.applied_to(package, Checks())
        except ValueError:
            return False
        return True

    def with_languages(self, changed: Mapping[str, LanguageLimits]) -> "Edits":
        merged = {it.language: it for it in self.language_limits} | dict(changed)
        kept = (it for name, it in sorted(merged.items()) if it != LanguageLimits(language=name))
        return structs.replace(self, language_limits=tuple(kept))

    def applied_to(self, problem: Problem, checks: Checks) -> tuple[Problem, Checks]:
        """Raises ValueError if the problem cannot take a change of its tests."""
        for test in self.tests:
            problem, checks = with_test(problem, checks, test)
        own = {it.statement.language: it.statement for it in self.statements}
        others = (it for it in problem.statements if it.language not in own)
        return self.limited(structs.replace(problem, statements=(*own.values(), *others))), checks

    def limited(self, problem: Problem) -> Problem:
        limits = problem.limits
        time_s = self.time_s or (self.derived_time_s if problem.time_limit_is_missing else None)
        if time_s:
            scaled = limits.instructions and round(limits.instructions * time_s / limits.time_s)
            limits = structs.replace(limits, time_s=time_s, instructions=scaled)
        by_language = {it.language: it for it in (*problem.language_limits, *self.language_limits)}
        edited = structs.replace(
            problem,
            limits=structs.replace(limits, memory_mib=self.memory_mib or limits.memory_mib),
            time_limit_is_missing=problem.time_limit_is_missing and not time_s,
            language_limits=tuple(by_language.values()),
            lazy=problem.lazy if self.lazy is None else self.lazy,
        )
        return small_tests_first(edited) if self.small_tests_first else edited


def _statements_of(problem: Problem, language: str) -> tuple[Blob, ...]:
    return tuple(it.file.blob for it in problem.statements if it.language == language)

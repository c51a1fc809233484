"""What a jury has changed about a problem. The changes outlive a new upload of its package."""

from collections.abc import Mapping

from msgspec import Struct, structs

from judgehost.contract.ordering import small_tests_first
from judgehost.contract.problem import LanguageLimits, Problem


class Edits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None leaves it as the package has it."""

    time_s: float | None = None
    memory_mib: int | None = None
    language_limits: tuple[LanguageLimits, ...] = ()
    lazy: bool | None = None
    small_tests_first: bool = False
    # For a package without a time limit. It is derived once, so that a fixed test cannot move it.
    derived_time_s: float | None = None

    def with_languages(self, changed: Mapping[str, LanguageLimits]) -> "Edits":
        merged = {it.language: it for it in self.language_limits} | dict(changed)
        kept = (it for name, it in sorted(merged.items()) if it != LanguageLimits(language=name))
        return structs.replace(self, language_limits=tuple(kept))

    def applied_to(self, problem: Problem) -> Problem:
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

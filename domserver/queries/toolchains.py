"""The languages that teams can use, with their versions and commands."""

import shlex
from typing import NamedTuple

from domserver.queries.contests import ContestView, list_languages
from domserver.queries.judging import list_judgehosts
from domserver.queries.problems import ProblemView
from judgehost.contract.commands import filled_in, flags_at
from judgehost.contract.languages import Language


class Toolchain(NamedTuple):
    language: Language
    versions: list[str]  # one, once the contest has judged in the language
    libraries: tuple[str, ...]

    @property
    def choice(self) -> tuple[str, str]:
        return self.language.id, self.language.name

    def commands(self, memory_mib: int) -> tuple[str, str]:
        """To compile and to run."""
        it = self.language
        flags = flags_at(it, self.versions[0] if self.versions else "") or it.flags
        compile_, run = (
            shlex.join(filled_in(words, memory_mib, ["FILES"], flags, "MAIN"))
            for words in (it.compile, it.run)
        )
        return compile_, run


def list_toolchains(contest: ContestView, problem: ProblemView | None = None) -> list[Toolchain]:
    """Nobody should be led to a language in which a submission would only wait."""
    hosts = [it.status for it in list_judgehosts() if it.status and it.state != "revoked"]
    allowed = []
    for it in list_languages(contest):
        if it.definition and it.id in ((problem and problem.languages) or [it.id]):
            on_hosts = sorted({host.languages[it.id] for host in hosts if it.id in host.languages})
            versions = [it.toolchain] if it.toolchain and on_hosts else on_hosts
            allowed.append(Toolchain(it.definition, versions, it.libraries))
    away = {language for host in hosts for language in host.withdrawn}
    return [it for it in allowed if it.versions or it.language.id in away] or allowed

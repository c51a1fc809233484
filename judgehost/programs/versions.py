"""A toolchain's version, and the flags that fit it."""

import re

from judgehost.context import Context
from judgehost.contract.languages import Language
from judgehost.programs.commands import expand, fingerprint, toolchain_folders
from judgehost.programs.shelf import key_of
from judgehost.programs.trials import AMPLE, run_trial
from judgehost.sandbox.interface import SandboxError

_LONGEST_VERSION = 200
_versions: dict[str, str] = {}  # by the state of the toolchain


def read_version(context: Context, language: Language) -> str:
    state = _state_of(language)
    command = expand(language.version, AMPLE.memory_mib)
    printed = run_trial(context, toolchain_folders(language), command).printed
    if not printed:
        raise SandboxError(f"{command[0]} printed no version")
    _versions[state] = printed.partition("\n")[0][:_LONGEST_VERSION]
    return _versions[state]


def fitting_flags(context: Context, language: Language) -> tuple[str, ...]:
    if not language.flags_since:
        return language.flags
    version = _versions.get(_state_of(language)) or read_version(context, language)
    return flags_for(language, version)


def flags_for(language: Language, version: str) -> tuple[str, ...]:
    """In `g++ (Debian 12.2.0-14) 12.2.0`, the first number with a dot counts."""
    found = re.search(r"\d+(\.\d+)+", version)
    if not found:
        raise SandboxError(f"the flags of {language.name} need a version, and {version!r} is none")
    reached = [it for it in language.flags_since if _numbers(it) <= _numbers(found[0])]
    added = language.flags_since[max(reached, key=_numbers)] if reached else ()
    return (*language.flags, *added)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _state_of(language: Language) -> str:
    return key_of(language.version, fingerprint(language))

"""A toolchain's version, and the flags that fit it."""

from judgehost.context import Context
from judgehost.contract.commands import flags_at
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
    flags = flags_at(language, version)
    if flags is None:
        raise SandboxError(f"the flags of {language.name} need a version, and {version!r} is none")
    return flags


def _state_of(language: Language) -> str:
    return key_of(language.version, fingerprint(language))

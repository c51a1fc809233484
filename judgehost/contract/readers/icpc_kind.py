"""What kind of problem an ICPC package holds, and its output validators."""

from dataclasses import dataclass

from judgehost.contract import values
from judgehost.contract.checks import Alternative
from judgehost.contract.problem import Program
from judgehost.contract.readers.icpc_source import Source
from judgehost.contract.readers.shared import has_scripts, judging_program, language_of

_TYPES = ("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer")
_VALIDATIONS = ("default", "custom", "score", "interactive", "multi-pass")
_INCOMPATIBLE = (
    ("pass-fail", "scoring"),
    ("default", "custom"),
    ("submit-answer", "interactive"),
    ("submit-answer", "multi-pass"),
)
_ONE, _SEVERAL = "output_validator", "output_validators"


@dataclass(frozen=True)
class Kind:
    words: frozenset[str]  # those of `type` and `validation`
    validators: tuple[Program, ...]
    alternative: Alternative | None

    def __contains__(self, word: str) -> bool:
        return word in self.words


def read_kind(source: Source) -> Kind:
    config = source.config
    words = frozenset(
        (*_words(source, "type", _TYPES), *_words(source, "validation", _VALIDATIONS))
    )
    for one, other in _INCOMPATIBLE:
        if one in words and other in words:
            config.fault("type", f"a problem cannot be both {one} and {other}")
    if "score" in words and "scoring" not in words:
        config.fault("validation", "has score, which needs `type: scoring`")
    expected = _SEVERAL if source.is_legacy else _ONE
    folder = source.first_folder(dict.fromkeys((expected, _ONE, _SEVERAL)))
    needs = sorted(words & {"custom", "score", "interactive", "multi-pass"})
    if folder is None:
        if needs:
            key = "validation" if config.has("validation") else "type"
            config.fault(key, f"is {' '.join(needs)}, but {expected}/ holds no validator")
        return Kind(words, (), None)
    is_implied = not source.is_legacy and (folder == _ONE or source.is_draft)
    if not needs and (not is_implied or "default" in words):
        return Kind(words, (), _undeclared(source, folder))
    validators = tuple(
        judging_program(source.files, path, source.files_at(path))
        for path in _programs_in(source, folder)
    )
    if len(validators) > 1 and (alone := words & {"score", "interactive", "multi-pass"}):
        source.faults.add(folder, f"holds several validators, but {min(alone)} allows only one")
    return Kind(words, validators, None)


def _words(source: Source, key: str, choices: tuple[str, ...]) -> list[str]:
    choice = values.one_of(*choices)
    return source.config.get(key, lambda value: list(map(choice, values.words(value)))) or []


def _programs_in(source: Source, folder: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in source.files.children_of(folder)]
    is_wrapped = len(paths) == 1 and paths[0] not in source.files
    return [folder] if folder == _ONE and not is_wrapped else paths


def _undeclared(source: Source, folder: str) -> Alternative | None:
    fix = "write `validation: custom`" if source.is_legacy else f"move it to {_ONE}/"
    source.faults.note(
        folder, f"is not declared, so the default validator judges. To use it, {fix}"
    )
    programs = []
    for path in _programs_in(source, folder):
        parts = source.files_at(path)
        if has_scripts(parts) or language_of(source.files, parts):
            programs.append(judging_program(source.files, path, parts))
    return Alternative(f"the validator in {folder}/ judges", tuple(programs)) if programs else None

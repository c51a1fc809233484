"""The languages, as `languages.yaml` and the site's own file define them."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from judgehost.contract.documents import DocumentError, read_document
from judgehost.contract.settings import SettingsError

SITE_VARIABLE = "JURYROOM_LANGUAGES"
SITE_FILE = Path("/etc/juryroom/languages.yaml")
# Those that `make install` sets up.
CORE_LANGUAGES = ("c", "cpp", "java", "python3", "cpython3")

# Names reach compilers' command lines, where a leading "-" or "@" would make one an option.
SOURCE_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}")
ENTRY_POINT = re.compile(r"\w[\w.$+-]{0,199}")

_PLACEHOLDERS = {"entry_point": "", "heap_mib": 0, "stack_mib": 0, "stack_kib": 0, "stack_bytes": 0}

Command = Annotated[tuple[str, ...], Meta(min_length=1)]
Extension = Annotated[str, Meta(pattern=r"^[\w+-]+$")]
Version = Annotated[str, Meta(pattern=r"^\d+(\.\d+)*$")]


class KnownGood(Struct, frozen=True, forbid_unknown_fields=True):
    """A program that reads two integers and prints their sum."""

    name: str
    source: str


class Prebuilt(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Files that make the compiler faster, and the program no different."""

    files: dict[str, str]
    build: Command
    flags: tuple[str, ...]
    first_include: str | None = None


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    name: str
    extensions: Annotated[tuple[Extension, ...], Meta(min_length=1)]
    entry_point_name: str | None = None  # None: the language has no entry point to choose
    # Finds the name that a source's file must have, as its first group.
    file_name_pattern: str | None = None
    # docs/languages.md explains the rest.
    recognised_by: str | None = None
    compile: Command
    run: Command
    version: Command
    known_good: KnownGood
    has_runtime: bool = False
    conventions: Literal["none", "main_file", "jvm", "java", "python"] = "none"
    main_pattern: str | None = None
    lone_stem: str | None = None
    text: Literal["raw", "bytes", "utf8"] = "raw"
    folders: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    flags_since: dict[Version, tuple[str, ...]] = {}
    flags_if_found: dict[str, tuple[str, ...]] = {}
    prebuilt: tuple[Prebuilt, ...] = ()
    library_folders: tuple[str, ...] = ()
    libraries: tuple[Annotated[str, Meta(pattern=r"^\w+$")], ...] = ()
    debian_packages: tuple[str, ...] = ()
    conda_package: str | None = None

    def is_source(self, file_name: str) -> bool:
        return PurePosixPath(file_name).suffix[1:] in self.extensions

    def name_for(self, source: str) -> str:
        """A file name for a source that came without one."""
        found = self.file_name_pattern and re.search(self.file_name_pattern, source)
        return f"{found[1] if found else 'main'}.{self.extensions[0]}"


@cache
def all_languages() -> Mapping[str, Language]:
    """Raises SettingsError if the site's file is bad."""
    named = os.environ.get(SITE_VARIABLE)
    return read_languages(Path(named) if named else SITE_FILE if SITE_FILE.exists() else None)


def read_languages(site_file: Path | None) -> dict[str, Language]:
    """An entry of the site's adds a language, or replaces keys of the one with its id."""
    content = files(__package__).joinpath("languages.yaml").read_bytes()
    languages = {item.id: item for item in msgspec.yaml.decode(content, type=list[Language])}
    where = f"{site_file}"
    try:
        entries = (read_document(site_file) if site_file else None) or []
        for number, entry in enumerate(msgspec.convert(entries, list[dict[str, Any]]), 1):
            where = f"{site_file}: {entry.get('id') or f'entry {number}'}"
            base = msgspec.to_builtins(languages.get(str(entry.get("id")), {}))
            language = msgspec.convert(base | entry, Language, strict=False)
            _check(language)
            languages[language.id] = language
    except (DocumentError, ValueError) as error:
        raise SettingsError(f"{where}: {error}") from None
    return languages


def _check(language: Language) -> None:
    for pattern in (language.file_name_pattern, language.recognised_by, language.main_pattern):
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
    if language.file_name_pattern and not re.compile(language.file_name_pattern).groups:
        raise ValueError("file_name_pattern needs a group for the name")
    if not language.is_source(language.known_good.name):
        raise ValueError(f"{language.known_good.name} has none of the extensions")
    for folder in (*language.folders, *language.library_folders):
        if not re.fullmatch(r"(/[^/]+)+", folder):
            raise ValueError(f"the folder {folder!r} must start with a slash, and not end in one")
    word_lists = (
        *(language.compile, language.run, language.version, language.flags),
        *(*language.flags_since.values(), *language.flags_if_found.values()),
        *(words for it in language.prebuilt for words in (it.build, it.flags)),
    )
    for word in {word for words in word_lists for word in words} - {"{sources}", "{flags}"}:
        try:
            word.format_map(_PLACEHOLDERS)
        except (LookupError, ValueError, AttributeError, TypeError):
            known = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
            raise ValueError(f"{word!r} may use only {known}; double any other brace") from None


def choose_languages(ids: str | Iterable[str]) -> list[Language]:
    """Those named, in a list or between commas, in the table's order. No names mean all."""
    chosen = set(ids.replace(",", " ").split() if isinstance(ids, str) else ids)
    known = all_languages()
    if unknown := sorted(chosen - known.keys()):
        raise SettingsError(f"No language {', '.join(unknown)}. There are: {', '.join(known)}")
    return [language for language in known.values() if language.id in chosen or not chosen]


def guess_language(
    sources: Iterable[str] | Mapping[str, bytes], among: Iterable[Language] | None = None
) -> Language | None:
    """The one language that the files are in, from their names, or names and contents.

    Of two that share an extension, one that a content is recognised as, or else the earlier.
    """
    languages = list(all_languages().values() if among is None else among)
    contents = sources if isinstance(sources, Mapping) else dict.fromkeys(sources, b"")
    recognised = {
        it.id
        for it in languages
        for name, content in contents.items()
        if it.recognised_by and it.is_source(name) and re.search(it.recognised_by.encode(), content)
    }
    languages.sort(key=lambda it: it.id not in recognised)
    guesses = [next((it for it in languages if it.is_source(name)), None) for name in contents]
    found = {language.id: language for language in guesses if language}
    return found.popitem()[1] if len(found) == 1 else None

"""The languages, as `languages.yaml` defines them."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Literal

import msgspec
from msgspec import Struct

# Names reach compilers' command lines, where a leading "-" or "@" would make one an option.
SOURCE_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}")
ENTRY_POINT = re.compile(r"\w[\w.$+-]{0,199}")


class KnownGood(Struct, frozen=True, forbid_unknown_fields=True):
    """A program that reads two integers and prints their sum."""

    name: str
    source: str


class Prebuilt(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Files that make the compiler faster, and the program no different."""

    files: dict[str, str]
    build: tuple[str, ...]
    flags: tuple[str, ...]
    first_include: str | None = None


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    name: str
    extensions: tuple[str, ...]
    entry_point_name: str | None = None  # None: the language has no entry point to choose
    # Finds the name that a source's file must have, as its first group.
    file_name_pattern: str | None = None
    # languages.yaml explains the rest.
    compile: tuple[str, ...]
    run: tuple[str, ...]
    version: tuple[str, ...]
    known_good: KnownGood
    conventions: Literal["none", "java", "python"] = "none"
    folders: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    flags_if_found: dict[str, tuple[str, ...]] = {}
    prebuilt: tuple[Prebuilt, ...] = ()

    def is_source(self, file_name: str) -> bool:
        return PurePosixPath(file_name).suffix[1:] in self.extensions

    def name_for(self, source: str) -> str:
        """A file name for a source that came without one."""
        found = self.file_name_pattern and re.search(self.file_name_pattern, source)
        return f"{found[1] if found else 'main'}.{self.extensions[0]}"


@cache
def all_languages() -> Mapping[str, Language]:
    content = files(__package__).joinpath("languages.yaml").read_bytes()
    return {item.id: item for item in msgspec.yaml.decode(content, type=list[Language])}


def guess_language(
    file_names: Iterable[str], among: Iterable[Language] | None = None
) -> Language | None:
    """The one language that the files are in. Of two that share an extension, the earlier."""
    languages = list(all_languages().values() if among is None else among)
    guesses = [next((it for it in languages if it.is_source(name)), None) for name in file_names]
    found = {language.id: language for language in guesses if language}
    return found.popitem()[1] if len(found) == 1 else None

"""What a language expects of its sources' names and bytes, and where its programs start."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from judgehost.contract.languages import Language

Sources = dict[str, bytes]  # by relative path

_ESCAPED_BYTES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class EntryPointError(Exception):
    """The sources do not say where the program starts. Its author has to."""


class Conventions:
    """Those of a language whose compiler needs no help."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def adapt(self, sources: Sources) -> Sources:
        if self.language.text == "raw":
            return sources
        mend = as_utf8 if self.language.text == "utf8" else _as_plain_lines
        return {name: mend(source) for name, source in sources.items()}

    def main_file(self, sources: Sources, given: str | None) -> str:
        """The entry point, where it is known before compiling."""
        return ""

    def entry_point(self, sources: Sources, built: Path, given: str | None) -> str:
        return self.main_file(sources, given)


def _as_plain_lines(source: bytes) -> bytes:
    """For a language whose strings are bytes, and would change with their encoding."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source = as_utf8(source)
    return source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def as_utf8(source: bytes) -> bytes:
    """Drops a byte order mark, and reads whatever is not UTF-8 as Latin-1."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return source.decode("utf-16", errors="replace").encode()
    text = source.decode("utf-8-sig", errors="surrogateescape")
    return text.translate(_ESCAPED_BYTES_AS_LATIN_1).encode()


def the_only(candidates: Sequence[str], preferences: Sequence[set[str]], what: str) -> str:
    """Narrows by each preference in turn. It never guesses, as a wrong guess costs a penalty."""
    for preferred in preferences:
        candidates = [name for name in candidates if name in preferred] or candidates
    if len(candidates) != 1:
        raise EntryPointError(
            f"Cannot tell which is the {what}: {', '.join(candidates)}. Name it when you submit."
        )
    return candidates[0]


class MainFileConventions(Conventions):
    """One of the sources is the program, and loads the others."""

    _LOADING = re.compile(
        rb"\b(?:require\w*+|include\w*+|import|from|uses?|with|mod|load\w*+|dofile|consult"
        rb"|ensure_loaded|use_module)\b([^;\n]*+)"
    )

    def main_file(self, sources: Sources, given: str | None) -> str:
        if not given:
            return the_only(list(sources), self._preferences(sources), "main file")
        named = [name for name in sources if given in (name, PurePosixPath(name).stem)]
        if not named:
            raise EntryPointError(f"The main file {given} is not among the sources.")
        return named[0]

    def _preferences(self, sources: Sources) -> list[set[str]]:
        def stem(name: str) -> bytes:
            return PurePosixPath(name).stem.lower().encode()

        loaded = {
            word
            for name, source in sources.items()
            for word in re.findall(rb"[\w-]+", b" ".join(self._LOADING.findall(source)).lower())
            if word != stem(name)
        }
        pattern = (self.language.main_pattern or "").encode()
        return [
            {name for name, source in sources.items() if re.search(pattern, source)},
            {name for name in sources if stem(name) == b"main"},
            {name for name in sources if stem(name) not in loaded},
        ]


class PythonConventions(MainFileConventions):
    _DECLARES_OTHER_ENCODING = re.compile(
        rb"(?:[ \t\f]*+(?:#.*+)?\r?\n)?[ \t\f]*+#.*?coding[:=][ \t]*+(?!(?i:utf[-_]?8))[-\w.]"
    )
    _IMPORT = re.compile(rb"(?m)^[ \t]*+(?:from[ \t]++([\w.]++)|import[ \t]++([\w., \t]++))")
    _MAIN_GUARD = re.compile(rb"__name__\s*==\s*['\"]__main__")

    def adapt(self, sources: Sources) -> Sources:
        return {
            name: source if self._DECLARES_OTHER_ENCODING.match(source) else as_utf8(source)
            for name, source in sources.items()
        }

    def _preferences(self, sources: Sources) -> list[set[str]]:
        imported = {
            module.decode()
            for source in sources.values()
            for statement in self._IMPORT.findall(source)
            for module in re.findall(rb"\w+", b" ".join(statement))
        }
        return [
            {"__main__.py"},
            {name for name in sources if Path(name).stem not in imported},
            {"main.py"},
            {name for name, source in sources.items() if self._MAIN_GUARD.search(source)},
        ]

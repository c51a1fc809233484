"""On the JVM some class has a `main`, and in Java a file is named after its public class."""

import io
import re
import struct
from pathlib import Path, PurePosixPath

from judgehost.contract.languages import Language
from judgehost.programs.conventions import Conventions, EntryPointError, Sources, the_only

# Comments and literals are single tokens, even unclosed ones, so that scanning stays linear.
_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"""(?s:\\.|[^\\])*?(?:"""|\\?\Z)'
    r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|[\w$]+|[{}()]"""
)
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")
_LONGEST_NAME_BYTES = 240

# The class file format: Java Virtual Machine Specification, chapter 4.
_UTF8, _LONG, _DOUBLE = 1, 5, 6
_CONSTANT_BYTES = {7: 2, 8: 2, 16: 2, 19: 2, 20: 2, 15: 3, _LONG: 8, _DOUBLE: 8}  # others have 4
_PUBLIC_STATIC, _PRIVATE = 0x9, 0x2
_TAKES_STRINGS = b"([Ljava/lang/String;)V"
_JAVA_25 = 69  # from which a main method may be an instance's, or take nothing


class JvmConventions(Conventions):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._uploaded_stems: set[str] = set()

    def adapt(self, sources: Sources) -> Sources:
        self._uploaded_stems = _class_names(sources)
        return super().adapt(sources)

    def entry_point(self, sources: Sources, built: Path, given: str | None) -> str:
        mains = [
            ".".join(path.relative_to(built).with_suffix("").parts)
            for path in sorted(built.rglob("*.class"))
            if path.is_file() and has_main(path.read_bytes())
        ]
        stems = _class_names(sources)
        if not mains:
            raise EntryPointError("No class has a method public static void main(String[] args).")

        def called(*names: str) -> set[str]:
            return {main for main in mains if main.rpartition(".")[2] in names}

        if given in mains:
            return given
        if given and called(given):
            return the_only(sorted(called(given)), [], "main class")
        # Submit clients send the file's name when the team names no class.
        if given and given not in self._uploaded_stems:
            raise EntryPointError(
                f"{given} is no class with a main method. These are: {', '.join(mains)}."
            )
        return the_only(mains, [called(*stems), called("Main", "MainKt")], "main class")


class JavaConventions(JvmConventions):
    def adapt(self, sources: Sources) -> Sources:
        adapted: Sources = {}
        for name, source in super().adapt(sources).items():
            path = PurePosixPath(name)
            proper = str(path.with_stem(public_type(source.decode(errors="replace")) or path.stem))
            adapted[name if proper in sources or proper in adapted else proper] = source
        return adapted


def _class_names(sources: Sources) -> set[str]:
    """Those that the files' names suggest. Kotlin puts the functions of sum.kt in SumKt."""
    paths = list(map(PurePosixPath, sources))
    facades = {f"{it.stem[0].upper()}{it.stem[1:]}Kt" for it in paths if it.suffix == ".kt"}
    return {path.stem for path in paths} | facades


def public_type(source: str) -> str | None:
    depth, public, previous = 0, False, ""
    for match in _TOKEN.finditer(source):
        token = match[0]
        if token in "{(":
            depth += 1
            public = public and (token == "(" or depth > 1)
        elif token in "})":
            depth -= 1
        elif depth == 0 and token[0] not in "/\"'":
            if public and previous in _TYPE_KEYWORDS:
                return token if len(token.encode()) <= _LONGEST_NAME_BYTES else None
            public, previous = public or token == "public", token
    return None


def has_main(class_file: bytes) -> bool:
    stream = io.BytesIO(class_file)

    def read(layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    def members() -> list[tuple[int, int, int]]:
        found = []
        for _ in range(read(">H")[0]):
            access, name, descriptor, attributes = read(">4H")
            for _ in range(attributes):
                stream.seek(read(">HI")[1], io.SEEK_CUR)
            found.append((access, name, descriptor))
        return found

    try:
        _, _, version, constants = read(">I3H")
        texts, index = {}, 1
        while index < constants:
            (tag,) = read(">B")
            size = read(">H")[0] if tag == _UTF8 else _CONSTANT_BYTES.get(tag, 4)
            texts[index] = stream.read(size)
            index += 2 if tag in (_LONG, _DOUBLE) else 1
        stream.seek(2 * read(">4H")[3], io.SEEK_CUR)  # the interfaces
        members()  # the fields
        methods = members()
    except struct.error:
        return False
    mains = [
        (access, texts.get(kind)) for access, name, kind in methods if texts.get(name) == b"main"
    ]
    if version >= _JAVA_25:
        return any(not it & _PRIVATE and kind in (_TAKES_STRINGS, b"()V") for it, kind in mains)
    return any(
        it & _PUBLIC_STATIC == _PUBLIC_STATIC and kind == _TAKES_STRINGS for it, kind in mains
    )

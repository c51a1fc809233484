"""What the readers of all formats need."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Sequence

from judgehost.contract.checks import Expectation
from judgehost.contract.languages import all_languages, guess_language
from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import Blob, Convention, File, Program, TestCase
from judgehost.contract.verdicts import Verdict

HEADER_EXTENSIONS = (".h", ".hpp", "lib.pas")
_TELLING_BYTES = 1 << 16  # of a source, where languages share its extension

# The formats know fewer verdicts than we do.
ACCEPTED = (Verdict.AC,)
WRONG = (Verdict.WA, Verdict.OLE)
SLOW = (Verdict.TLE,)
CRASHED = (Verdict.RTE, Verdict.MLE)

# Polygon and CMS name a statement's language in English.
HUMAN_LANGUAGES = {
    "arabic": "ar",
    "armenian": "hy",
    "azerbaijani": "az",
    "bulgarian": "bg",
    "chinese": "zh",
    "croatian": "hr",
    "czech": "cs",
    "danish": "da",
    "dutch": "nl",
    "english": "en",
    "estonian": "et",
    "finnish": "fi",
    "french": "fr",
    "georgian": "ka",
    "german": "de",
    "greek": "el",
    "hebrew": "he",
    "hindi": "hi",
    "hungarian": "hu",
    "indonesian": "id",
    "italian": "it",
    "japanese": "ja",
    "kazakh": "kk",
    "korean": "ko",
    "latvian": "lv",
    "lithuanian": "lt",
    "norwegian": "no",
    "persian": "fa",
    "polish": "pl",
    "portuguese": "pt",
    "romanian": "ro",
    "russian": "ru",
    "serbian": "sr",
    "slovak": "sk",
    "slovenian": "sl",
    "spanish": "es",
    "swedish": "sv",
    "thai": "th",
    "turkish": "tr",
    "ukrainian": "uk",
    "uzbek": "uz",
    "vietnamese": "vi",
}


def must_be_accepted(source: str) -> Expectation:
    return Expectation(source=source, permitted=ACCEPTED, must_fit=True)


def language_of(files: PackageFiles, parts: Iterable[File]) -> str | None:
    language = guess_language({it.name: files.head(it.blob, _TELLING_BYTES) for it in parts})
    return language.id if language else None


def runtimes_of(language_id: str) -> list[str]:
    """The id, and our other runtimes for the same sources: a package knows only one python3."""
    known = all_languages()
    extensions = known[language_id].extensions if language_id in known else None
    others = (language.id for language in known.values() if language.extensions == extensions)
    return list(dict.fromkeys((language_id, *others)))


def has_scripts(parts: Iterable[File]) -> bool:
    return any(part.name in ("build", "run") for part in parts)


def judging_program(
    files: PackageFiles, path: str, parts: tuple[File, ...], convention: Convention = "icpc"
) -> Program:
    """A program without which nothing can be judged, so its language must be known."""
    language = None if has_scripts(parts) else language_of(files, parts)
    if language is None and not has_scripts(parts):
        files.faults.add(path, "needs sources in one known language, or a build or run script")
    return Program(path.rpartition("/")[2], parts, language, convention)


def data_blob(files: PackageFiles, name: str) -> Blob:
    """A test's input or answer."""
    if name not in files:
        files.faults.add(name, "is missing")
        return files.paths.add(b"")
    blob = files.file(name).blob
    if files.head(blob, 3).startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)):
        files.faults.add(name, "starts with a byte-order mark, which would fail right solutions")
    return blob


def ample_output_mib(tests: Sequence[TestCase]) -> int:
    """For the formats that have no output limit."""
    return max(64, 2 * (max((test.answer.size for test in tests), default=0) >> 20) + 2)

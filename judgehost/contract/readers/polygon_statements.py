"""A Polygon package's statements and samples."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from judgehost.contract.package_files import PackageFiles
from judgehost.contract.problem import File, Sample, Statement, TestCase
from judgehost.contract.readers.shared import HUMAN_LANGUAGES

_SECTIONS = {
    "legend": "",
    "input": "\\section*{Input}\n",
    "output": "\\section*{Output}\n",
    "interaction": "\\section*{Interaction}\n",
    "scoring": "\\section*{Scoring}\n",
    "notes": "\\remainingsamples\n\\section*{Notes}\n",
}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf")


def languages_of(root: Element) -> list[str]:
    """As Polygon names them, English first."""
    names = dict.fromkeys(it.get("language", "") for it in root.iterfind("statements/statement"))
    return sorted(names, key=lambda name: name != "english")


def read_statements(
    files: PackageFiles, root: Element
) -> tuple[tuple[Statement, ...], tuple[File, ...]]:
    """The statements, and their images. Polygon's own LaTeX needs its style, so the parts serve."""
    statements: list[Statement] = []
    images: list[File] = []
    for language in languages_of(root):
        code, folder = HUMAN_LANGUAGES.get(language, language), f"statement-sections/{language}"
        own = [name for name in files.names_in(folder) if name.lower().endswith(_IMAGES)]
        images += (files.file(f"{language}/{name}", "statement-sections") for name in own)
        if text := "\n\n".join(_sections(files, folder)):
            # Each language has its own images, under the same names.
            text = re.sub(r"\\includegraphics\s*(?:\[[^\]]*\])?\s*\{", _into(language), text)
            file = File(f"problem.{code}.tex", files.paths.add(text.encode()))
            statements.append(Statement(code, "tex", file))
        if (pdf := f"statements/.pdf/{language}/problem.pdf") in files:
            file = File(f"problem.{code}.pdf", files.file(pdf).blob)
            statements.append(Statement(code, "pdf", file))
    return tuple(statements), tuple(images)


def _into(folder: str) -> str:
    return r"\g<0>" + folder.replace("\\", "") + "/"


def _sections(files: PackageFiles, folder: str) -> Iterator[str]:
    for section, heading in _SECTIONS.items():
        if text := (files.text(f"{folder}/{section}.tex") or "").strip():
            yield heading + text


def read_samples(
    files: PackageFiles, root: Element, tests: Sequence[TestCase], is_interactive: bool
) -> Iterator[Sample]:
    """The statement's own examples, where it has them: a jury may have replaced the tests'."""
    folders = [f"statements/{language}" for language in languages_of(root)]
    for number, test in enumerate((test for test in tests if test.is_sample), 1):
        paths = (f"{folder}/example.{number:02}" for folder in folders)
        if path := next((it for it in paths if it in files and f"{it}.a" in files), None):
            shown = TestCase(test.name, files.file(path).blob, files.file(f"{path}.a").blob)
            yield Sample.of_test(shown)
        elif not is_interactive:
            yield Sample.of_test(test)

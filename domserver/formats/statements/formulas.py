"""TeX formulas as MathML Core, the part of MathML that every browser implements."""

import re
import unicodedata
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from domserver.formats.statements import limits
from domserver.formats.statements.folder import Folder

# latex2mathml would expand these without a bound on the size.
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![a-zA-Z])")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_ALIGNED = re.compile(r"\\(begin|end)\s*\{(?:aligned|split|align\*?)\}")
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "italic": "ITALIC",
    "monospace": "MONOSPACE",
    "sans-serif": "SANS-SERIF",
    "script": "SCRIPT",
}
_ENCLOSURES = {"box": "boxed", "top": "overlined", "bottom": "underlined"}
_LINES = {"\\overline": "overlined", "\\underline": "underlined"}


def formula_to_html(tex: str, displayed: bool, folder: Folder) -> str:
    """MathML or, with a warning, the formula's source."""
    if not tex.strip():
        return ""
    math = _convert(tex, displayed)
    if math is None:
        folder.warn(f"A formula is not understood, and is shown as written: {tex.strip()}")
        return f"<code>{escape(tex)}</code>"
    for element in math.iter():
        if element.tag != "mtext" and _COMMAND.fullmatch(element.text or ""):
            folder.warn(f"The command {element.text} is not known in formulas.")
        _restrict_to_core(element)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _convert(tex: str, displayed: bool) -> Element | None:
    if len(tex) > limits.FORMULA_CHARACTERS or _DEFINITION.search(tex):
        return None
    try:
        math = convert_to_element(
            _ALIGNED.sub(r"\\\1{align*}", tex), display="block" if displayed else "inline"
        )
    except Exception:  # its errors share no base class, and bad input raises built-in ones too
        return None
    return math if _fits(math, limits.NESTING // 2) else None


def _fits(element: Element, depth: int) -> bool:
    return depth > 0 and all(_fits(child, depth - 1) for child in element)


def _restrict_to_core(element: Element) -> None:
    # latex2mathml leaves character references in the tree's text.
    element.text = unescape(element.text or "")
    if element.tag == "menclose":
        element.tag = "mrow"
        element.set("class", _ENCLOSURES.get(element.get("notation", ""), "struck"))
    elif element.tag == "mtable" and "2em" in element.get("columnspacing", ""):
        element.attrib |= {"class": "aligned", "displaystyle": "true"}
    elif element.tag != "mtext" and (alphabet := _ALPHABETS.get(element.get("mathvariant", ""))):
        element.text = "".join(_in_alphabet(character, alphabet) for character in element.text)
        element.set("mathvariant", "normal")


def _in_alphabet(character: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    # Letters such as ℝ were in Unicode before the rest of their alphabet, under shorter names.
    older_alphabet = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{older_alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character

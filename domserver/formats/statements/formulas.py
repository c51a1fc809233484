"""TeX formulas as MathML Core, the part of MathML that every browser implements."""

import re
import unicodedata
from html import escape, unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from domserver.formats.statements import limits
from domserver.formats.statements.folder import Folder
from domserver.formats.statements.sanitise import words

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
_BARS = {("mover", "―"): "overlined", ("munder", "―"): "underlined"}
_NEGATION = re.compile(r"\\not(?![a-zA-Z])\s*([=<>]|\\[a-zA-Z]+)")
_STROKE = "\u0338"
_FUNCTIONS = words("arccos arcsin arctan cos cosh cot deg dim exp lg ln log sin sinh tan tanh")
_BEFORE_A_SIGN = frozenset("=<>≤≥≠≈≡∈([{,;×·⋅")


def formula_to_html(tex: str, displayed: bool, folder: Folder) -> str:
    """MathML or, with a warning, the formula's source."""
    if not tex.strip():
        return ""
    math = _convert(tex, displayed)
    if math is None:
        folder.warn(f"A formula is not understood, and is shown as written: {tex.strip()}")
        return f"<code>{escape(tex)}</code>"
    for element in math.iter():
        element.text = unescape(element.text or "")  # latex2mathml leaves character references
    for element in math.iter():
        if element.tag != "mtext" and _COMMAND.fullmatch(element.text or ""):
            folder.warn(f"The command {element.text} is not known in formulas.")
        if "mathcolor" in element.attrib:
            folder.warn("Colours in formulas are not shown.")
        _restrict_to_core(element)
        if element.tag in ("mrow", "mtd"):
            _space_as_tex(element)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _convert(tex: str, displayed: bool) -> Element | None:
    if len(tex) > limits.FORMULA_CHARACTERS or _DEFINITION.search(tex):
        return None
    tex = _NEGATION.sub(_negated, _ALIGNED.sub(r"\\\1{align*}", tex))
    try:
        math = convert_to_element(tex, display="block" if displayed else "inline")
    except Exception:  # its errors share no base class, and bad input raises built-in ones too
        return None
    return math if _fits(math, limits.NESTING // 2) else None


def _negated(negation: re.Match[str]) -> str:
    """One struck character. latex2mathml overlays a slash that few fonts have."""
    code = convert_symbol(negation[1])
    if code is None:
        return negation[0]
    return rf"\mathrel{{{unicodedata.normalize('NFC', chr(int(code, 16)) + _STROKE)}}}"


def _fits(element: Element, depth: int) -> bool:
    return depth > 0 and all(_fits(child, depth - 1) for child in element)


def _restrict_to_core(element: Element) -> None:
    if len(element) == 2 and (line := _BARS.get((element.tag, element[1].text or ""))):
        element.tag, element.attrib = "mrow", {"class": line}  # the bar itself would not stretch
        del element[1]
    elif element.tag in ("mi", "mo", "mtext") and len(element):
        # \mathrel and its kin put elements where only text may be, and a browser drops them.
        parts = [part.text for part in element.iter() if part.text]
        if len(parts) == 1:
            element.text, element[:] = parts[0], []
        else:
            element.tag = "mrow"
    elif element.tag == "menclose":
        element.tag = "mrow"
        element.set("class", _ENCLOSURES.get(element.get("notation", ""), "struck"))
    elif element.tag == "mtable" and "2em" in element.get("columnspacing", ""):
        element.attrib |= {"class": "aligned", "displaystyle": "true"}
    elif element.tag != "mtext" and (alphabet := _ALPHABETS.get(element.get("mathvariant", ""))):
        element.text = "".join(
            _in_alphabet(character, alphabet) for character in element.text or ""
        )
        element.set("mathvariant", "normal")


def _space_as_tex(row: Element) -> None:
    """In a flat row, a browser takes every bar and sign for an operator between two operands."""
    for before, element in pairwise([Element("mrow"), *row]):
        if element.tag == "mo" and element.text in ("|", "‖", "/"):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        elif element.text in ("−", "+") and before.text in _BEFORE_A_SIGN:
            element.set("form", "prefix")
        elif (before.text, element.text) == (":", "="):
            before.text, element.text = "", ":="
        elif element.tag == "mi" and element.text in _FUNCTIONS:
            element.tag = "mo"
            element.attrib |= {"lspace": "0.17em" if before.text else "0", "rspace": "0.17em"}


def _in_alphabet(character: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    # A few letters were in Unicode before the rest of their alphabet, under shorter names.
    older_alphabet = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{older_alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character

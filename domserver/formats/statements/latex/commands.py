"""The commands of running text."""

import re
from html import escape
from urllib.parse import quote

from domserver.formats.statements.latex import layout
from domserver.formats.statements.latex.interpreter import Handler, Interpreter
from domserver.formats.statements.latex.layout import Piece
from domserver.formats.statements.latex.reader import Token
from domserver.formats.statements.latex.symbols import ACCENTS, accented
from domserver.formats.statements.sanitise import words

_SMALL_CAPS = 'span class="small-caps"'
_STYLES = {
    **dict.fromkeys(words("textbf"), "strong"),
    **dict.fromkeys(words("emph textit textsl"), "em"),
    **dict.fromkeys(words("underline uline"), "u"),
    **dict.fromkeys(words("fbox framebox"), 'span class="boxed"'),
    **dict.fromkeys(words("texttt t"), "code"),  # Polygon has \t for it
    "textsc": _SMALL_CAPS,
    "sout": "s",
    "textsuperscript": "sup",
    "textsubscript": "sub",
}
_SWITCHES = {
    **dict.fromkeys(words("bf bfseries"), "strong"),
    **dict.fromkeys(words("em it itshape sl slshape"), "em"),
    **dict.fromkeys(words("tt ttfamily"), "code"),
    **dict.fromkeys(words("sc scshape"), _SMALL_CAPS),
}
_ALIGNMENTS = {"centering": "center", "raggedleft": "right", "raggedright": "left"}
_HEADINGS = {"section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
SIZES = words("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge")

# These only shape a printed page, or set what the web page shows by itself. The values are the
# arguments to drop; any that follow are read as ordinary text.
_IGNORED = {
    **dict.fromkeys(SIZES, ""),
    **dict.fromkeys(
        words(
            "/ @ ! noindent indent relax protect sloppy newpage clearpage smallskip medskip "
            "bigskip vfill null leavevmode maketitle nextsample remainingsamples mbox hbox text "
            "textrm textsf textup textmd sf sffamily upshape mdseries xspace unskip nobreak "
            "allowbreak displaystyle ignorespaces iftrue ifplastex fi"
        ),
        "",
    ),
    **dict.fromkeys(words("pagebreak nopagebreak"), "["),
    **dict.fromkeys(words("vspace enlargethispage"), "*{"),
    **dict.fromkeys(
        words(
            "problemname plainproblemname pagestyle thispagestyle selectlanguage hyphenation "
            "usetikzlibrary lstset phantom vphantom scalebox raisebox"
        ),
        "{",
    ),
    **dict.fromkeys(words("documentclass usepackage captionsetup parbox"), "[{"),
    **dict.fromkeys(words("setlength addtolength"), "{{"),
    "resizebox": "*{{",
    "makebox": "[[",
    "rule": "[{{",
}
_COLOURS = words("color textcolor colorbox cellcolor rowcolor")
_LENGTHS = words("vskip hskip kern itemsep parskip parindent tabcolsep baselineskip")
_PIXELS = {"cm": 45, "mm": 4.5, "in": 114, "pt": 1.6, "px": 1, "em": 16, "ex": 8}
_TEXT_WIDTH_PIXELS = 720
_LONGEST_REFERENCE = 60
_LENGTH = re.compile(r"\s*([0-9]{0,4}\.?[0-9]{1,20})?\s*(\\[a-z]+|[a-z]{2})")


def _ignore(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.skip(_IGNORED[name])
    return []


def _ignore_length(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.match(r"=?\s*-?[0-9.]+ ?(\\[a-z]+|[a-z]{2})")
    return []


def _colour(tex: Interpreter, name: str) -> list[Piece]:
    tex.folder.warn("Colours in text and tables are not shown.")
    tex.reader.skip("[{")
    return []


def _horizontal_space(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.skip("*{")
    return tex.text("\u2002")


def _styled(tex: Interpreter, name: str) -> list[Piece]:
    return tex.argument(tex.style | {_STYLES[name]})


def _switch_style(tex: Interpreter, name: str) -> list[Piece]:
    tex.style = tex.style | {_SWITCHES[name]} if name in _SWITCHES else frozenset()
    return []


def _accent(tex: Interpreter, name: str) -> list[Piece]:
    return tex.text(accented(name, layout.plain(tex.argument())))


def _character_code(tex: Interpreter, name: str) -> list[Piece]:
    code = tex.reader.argument() if name == "symbol" else tex.reader.match(r"`\\?.|[0-9]+ ?")
    if code.startswith("`"):
        return tex.text(code[-1])
    if re.fullmatch("[0-9]{2,3} ?", code):
        return tex.text(chr(int(code)))
    tex.folder.warn(rf"The character code after \{name} is not understood.")
    return tex.text(code)


def _heading(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.skip("*[")
    title = tex.argument()
    tex.last_number = f"“{layout.plain(title)[:_LONGEST_REFERENCE]}”"  # headings have no numbers
    return [heading(layout.compact(title), _HEADINGS[name])]


def heading(html: str, level: int = 2) -> Piece:
    return Piece("block", f"<h{level}>{html}</h{level}>")


def _line_break(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.match(r"\*?(\[\s*-?[0-9.]+ ?[a-z\\ ]*\])?")
    ends_row = name in ("\\", "tabularnewline") and tex.scopes[-1].startswith("tabular")
    return [Piece("line")] if ends_row else [Piece("inline", "<br>")]


def _item(tex: Interpreter, name: str) -> list[Piece]:
    label = tex.reader.option()
    if tex.scopes[-1] not in ("itemize", "enumerate", "description"):
        return [Piece("paragraph"), *tex.render(f"{label or '•'} ")]
    tex.step(item_counter(len(tex.scopes)))
    return [Piece("item", "" if label is None else layout.compact(tex.render(label)) or " ")]


def item_counter(depth: int) -> str:
    return f"item {depth}"


def _verb(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.skip("[" if name == "lstinline" else "*")
    delimiter = tex.reader.match(r"\S")
    code = tex.reader.verbatim("}" if delimiter == "{" else delimiter)
    return [Piece("inline", escape(code), tex.style | {"code"})]


def _link(tex: Interpreter, name: str) -> list[Piece]:
    address = tex.reader.verbatim("}") if tex.reader.match(r"\s*\{") else ""
    address = escape(re.sub(r"\\([#%&_~])", r"\1", address.strip()))
    label = layout.compact(tex.argument()) if name == "href" else address
    return tex.inline(f'<a href="{address}">{label}</a>')


def _footnote(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.option()
    tex.footnotes.append(layout.compact(tex.argument(frozenset())))
    return [] if name == "footnotetext" else _note_mark(len(tex.footnotes))


def _note_mark(number: int) -> list[Piece]:
    return [Piece("inline", f'<sup><a href="#fn{number}">{number}</a></sup>')]


def _label(tex: Interpreter, name: str) -> list[Piece]:
    tex.labels[tex.reader.argument()] = tex.last_number
    return []


def _reference(tex: Interpreter, name: str) -> list[Piece]:
    number = tex.reference(tex.reader.argument())
    return tex.text(f"({number})" if name == "eqref" else number)


def _caption(tex: Interpreter, name: str) -> list[Piece]:
    is_numbered = not tex.reader.star()
    tex.reader.option()
    if name == "captionof":
        kind = tex.reader.argument()
    else:
        kind = "table" if {"table", "table*"} & set(tex.scopes) else "figure"
    is_numbered &= "subfigure" not in tex.scopes
    prefix = f"{escape(kind.capitalize())} {tex.step(kind)}: " if is_numbered else ""
    return [Piece("block", f"<figcaption>{prefix}{layout.compact(tex.argument())}</figcaption>")]


def _image(tex: Interpreter, options: str) -> str:
    attributes = {}
    for option in options.split(","):
        key, _, value = (part.strip() for part in option.partition("="))
        if key in ("width", "height") and (length := _LENGTH.match(value)):
            unit = _PIXELS.get(length[2], _TEXT_WIDTH_PIXELS)
            attributes[key] = str(round(float(length[1] or 1) * unit))
        elif key in ("angle", "trim", "viewport", "page"):
            tex.folder.warn(f"The image option {key} is not applied.")
    name = layout.plain(tex.argument(frozenset({"code"}))).strip('"')
    size = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'<img src="{quote(name)}" alt="{escape(name)}"{size}>'


def _include_graphics(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.star()
    return tex.inline(_image(tex, tex.reader.option() or ""))


def _illustration(tex: Interpreter, name: str) -> list[Piece]:
    image = _image(tex, rf"width={tex.reader.argument()}\textwidth")
    caption = f"<figcaption>{layout.compact(tex.argument())}</figcaption>"
    return [Piece("block", f'<figure class="illustration">{image}{caption}</figure>')]


def _input(tex: Interpreter, name: str) -> list[Piece]:
    tex.reader.option()
    reference = tex.reader.match(r"[\w./-]+") or tex.reader.argument()
    found = tex.folder.find(reference, (".tex", ""))
    if found is None:
        tex.folder.warn(f"A file is left out, as it is not in the folder: {reference}")
        return []
    source = tex.folder.read(found)
    if name in ("input", "include"):
        tex.reader.push(source)
        return []
    tex.budget.spend(len(source))
    return [preformatted(source)]


def preformatted(text: str) -> Piece:
    text = re.sub(r"\A[ \t]*\n", "", text).rstrip()
    return Piece("block", f"<pre>{escape(text)}</pre>")


def _skip_branch(tex: Interpreter, name: str) -> list[Piece]:
    """Authors hide drafts and hints behind \\iffalse, so that text must not be shown."""
    depth = 0
    while token := tex.reader.next():
        if depth == 0 and token in (Token("command", "else"), Token("command", "fi")):
            return []
        if token.kind == "command" and token.text not in ("iff", "ifthenelse"):
            depth += token.text.startswith("if") - (token.text == "fi")
    tex.folder.warn(rf"\{name} has no \fi, and hides the rest.")
    return []


COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(_IGNORED, _ignore),
    **dict.fromkeys(_LENGTHS, _ignore_length),
    **dict.fromkeys(_COLOURS, _colour),
    **dict.fromkeys(_STYLES, _styled),
    **dict.fromkeys([*_SWITCHES, "rm", "rmfamily", "normalfont"], _switch_style),
    **dict.fromkeys(ACCENTS, _accent),
    **dict.fromkeys(_HEADINGS, _heading),
    **dict.fromkeys(_ALIGNMENTS, lambda _, name: [Piece("align", f"align-{_ALIGNMENTS[name]}")]),
    **dict.fromkeys(words("\\ newline linebreak tabularnewline"), _line_break),
    **dict.fromkeys(words("char symbol"), _character_code),
    **dict.fromkeys(words("verb lstinline"), _verb),
    **dict.fromkeys(words("url href"), _link),
    **dict.fromkeys(words("footnote footnotetext"), _footnote),
    **dict.fromkeys(words("ref eqref autoref cref Cref"), _reference),
    **dict.fromkeys(words("caption captionof subcaption"), _caption),
    **dict.fromkeys(words("input include verbatiminput lstinputlisting"), _input),
    **dict.fromkeys(words("iffalse else"), _skip_branch),
    "centerline": lambda tex, _: [
        Piece("block", f'<div class="align-center">{layout.compact(tex.argument())}</div>')
    ],
    "enquote": lambda tex, _: [*tex.text("“"), *tex.argument(), *tex.text("”")],
    "footnotemark": lambda tex, _: _note_mark(len(tex.footnotes) + 1),
    "hrule": lambda *_: [Piece("block", "<hr>")],
    "hspace": _horizontal_space,
    "illustration": _illustration,
    "includegraphics": _include_graphics,
    "item": _item,
    "label": _label,
    "par": lambda *_: [Piece("paragraph")],
    "textnormal": lambda tex, _: tex.argument(frozenset()),
}

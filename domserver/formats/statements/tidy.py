"""Fits HTML to the page: no title, headings from h2, images from the folder, balanced tags.

It also says what the sanitiser would drop, and spares it the misnested input on which an HTML5
parser takes quadratic time and memory.
"""

import re
from html import escape, unescape
from html.parser import HTMLParser
from urllib.parse import quote, unquote

from domserver.formats.statements import limits
from domserver.formats.statements.folder import Folder
from domserver.formats.statements.limits import StatementError
from domserver.formats.statements.sanitise import (
    ATTRIBUTES,
    BLOCK_TAGS,
    FILE_PREFIX,
    ID_PREFIX,
    WEB_LINK,
    words,
)

_VOID = words("br hr img")
_HIDDEN = words("annotation annotation-xml script style svg template title")
_WRAPPERS = words("annotation article body col colgroup font head html main meta section title wbr")
_RENAMED = {"center": "div", "strike": "s", "tt": "code"}
# A start tag ends these open elements, whose end tags are optional.
_ENDS = {
    "li": words("li"),
    "dt": words("dt dd"),
    "dd": words("dt dd"),
    "td": words("td th"),
    "th": words("td th"),
    "tr": words("td th tr"),
}
_HEADING = re.compile(r"<(/?)h([1-6])\b")


def tidy(html: str, folder: Folder) -> str:
    if len(html) > limits.HTML_CHARACTERS:
        raise StatementError(
            f"The statement becomes more than {limits.HTML_CHARACTERS:,} characters of HTML."
        )
    tidied = _Tidier(folder).run(html)
    shift = 2 - min((int(level) for _, level in _HEADING.findall(tidied)), default=2)
    return _HEADING.sub(lambda tag: f"<{tag[1]}h{min(int(tag[2]) + shift, 6)}", tidied).strip()


class _Tidier(HTMLParser):
    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self._folder = folder
        self._output: list[str] = []
        self._open: list[str] = []
        self._hidden_until: str | None = None
        self._at_start = True

    def run(self, html: str) -> str:
        try:
            self.feed(html)
        except AssertionError as error:  # how the parser refuses a malformed `<![`
            raise StatementError("The statement has a malformed HTML declaration.") from error
        # `close()` is quadratic on unfinished tags in older Pythons, so the rest is shown as text.
        self.handle_data(unescape(self.rawdata))
        if self._hidden_until:
            self._folder.warn(f"<{self._hidden_until}> is never closed, and hides the rest.")
        while self._open:
            self._close_innermost()
        return "".join(self._output)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden_until:
            return
        attributes = {name: value or "" for name, value in attrs}
        if alignment := "center" if tag == "center" else attributes.get("align"):
            attributes["class"] = f"align-{alignment}"
        tag = _RENAMED.get(tag, tag)
        if tag not in ATTRIBUTES and tag not in _WRAPPERS:
            self._folder.warn(f"The HTML element <{tag}> is not supported.")
        if tag in _HIDDEN or (tag == "h1" and self._at_start):
            self._hidden_until = tag
            self._at_start &= tag != "h1"
        elif tag == "img":
            self._image(attributes)
        elif tag in ATTRIBUTES:
            if "href" in attributes:
                attributes["href"] = self._link_target(attributes["href"])
            self._start(tag, attributes)

    def handle_endtag(self, tag: str) -> None:
        tag = _RENAMED.get(tag, tag)
        if self._hidden_until:
            if tag == self._hidden_until:
                self._hidden_until = None
        elif tag in self._open:
            while self._close_innermost() != tag:
                pass

    def handle_data(self, data: str) -> None:
        if not self._hidden_until:
            self._at_start &= not data.strip()
            self._output.append(escape(data, quote=False))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        while tag in BLOCK_TAGS and self._open and _is_ended_by(self._open[-1], tag):
            self._close_innermost()
        if "id" in attributes:
            attributes["id"] = ID_PREFIX + attributes["id"]
        kept = "".join(
            f' {name}="{escape(value)}"'
            for name, value in attributes.items()
            if name in ATTRIBUTES[tag]
        )
        self._output.append(f"<{tag}{kept}>")
        if tag not in _VOID:
            self._open.append(tag)
            limits.check_nesting(len(self._open))

    def _close_innermost(self) -> str:
        tag = self._open.pop()
        self._output.append(f"</{tag}>")
        return tag

    def _image(self, attributes: dict[str, str]) -> None:
        reference = unquote(attributes.get("src", ""))
        name = self._folder.find_image(reference)
        if name is None:
            self._folder.warn(f"An image is left out, as the folder has no such image: {reference}")
            self.handle_data(attributes.get("alt", ""))
        elif name.lower().endswith(".pdf"):
            self._folder.warn(f"{name} is shown as a link. A PNG or SVG would be shown in place.")
            self._start("a", {"href": FILE_PREFIX + quote(name)})
            self.handle_data(attributes.get("alt") or name)
            self._close_innermost()
        else:
            self._start("img", attributes | {"src": FILE_PREFIX + quote(name)})

    def _link_target(self, target: str) -> str:
        if WEB_LINK.match(target):
            return target
        if target.startswith("#"):
            return f"#{ID_PREFIX}{target[1:]}"
        if name := self._folder.find_image(unquote(target)):
            return FILE_PREFIX + quote(name)
        self._folder.warn(f"A link leads neither to the web nor to an image or PDF: {target}")
        return ""


def _is_ended_by(element: str, block: str) -> bool:
    return element == "p" or element not in BLOCK_TAGS or element in _ENDS.get(block, ())

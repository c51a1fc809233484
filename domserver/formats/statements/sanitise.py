"""The last step for every format: only what is listed here reaches a browser."""

import re
from urllib.parse import unquote

import nh3

FILE_PREFIX = "statement/"
ID_PREFIX = "statement-"  # keeps a statement's ids apart from the page's
WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCK_TAGS = words(
    "blockquote caption dd div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p pre "
    "table tbody td tfoot th thead tr ul"
)
_INLINE_TAGS = words(
    "a b br cite code del em i img ins kbd mark q s samp small span strong sub sup u var"
)
_MATHML_TAGS = words(
    "math merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms "
    "mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics"
)
_MATHML_ATTRIBUTES = words(
    "accent accentunder columnalign columnspan depth display displaystyle fence form height "
    "largeop linethickness lspace mathvariant maxsize minsize movablelimits rowspan rspace "
    "scriptlevel separator stretchy symmetric width"
)
_OWN_ATTRIBUTES = dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES) | {
    "a": words("href"),
    "img": words("src alt width height"),
    "ol": words("start type"),
    "td": words("colspan rowspan"),
    "th": words("colspan rowspan"),
}
ATTRIBUTES = {
    tag: {"class", "id", *_OWN_ATTRIBUTES.get(tag, ())}
    for tag in BLOCK_TAGS | _INLINE_TAGS | _MATHML_TAGS
}
# Those of statement.css. The page's own classes could lay a statement over the page.
_CLASSES = words(
    "align-center align-left align-right aligned boxed footnotes illustration labelled missing "
    "overlined plain rule-above rule-below rule-left rule-right ruled small-caps struck underlined"
)


def sanitise(html: str) -> tuple[str, frozenset[str]]:
    """The safe part of `html`, and the files it refers to."""
    files = set()

    def filter_attribute(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "class":
            return " ".join(name for name in value.split() if name in _CLASSES) or None
        if attribute not in ("src", "href"):
            return value
        if value.startswith(FILE_PREFIX):
            files.add(unquote(value.removeprefix(FILE_PREFIX)))
            return value
        is_link = value.startswith(f"#{ID_PREFIX}") or WEB_LINK.match(value)
        return value if attribute == "href" and is_link else None

    safe = nh3.clean(
        html, tags=set(ATTRIBUTES), attributes=ATTRIBUTES, attribute_filter=filter_attribute
    )
    return safe, frozenset(files)

"""CommonMark with tables, footnotes and maths between dollar signs."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from domserver.formats.statements import limits
from domserver.formats.statements.folder import Folder
from domserver.formats.statements.formulas import formula_to_html
from domserver.formats.statements.limits import Budget, StatementError

_IS_DISPLAYED = {"math_inline": False, "math_inline_double": True, "math_block": True}
_SAMPLE_MARKERS = ("{{nextsample}}", "{{remainingsamples}}")  # the page places the samples


def markdown_to_html(source: str, folder: Folder) -> str:
    if source.count("\n") > limits.MARKDOWN_LINES:
        raise StatementError(f"The statement has more than {limits.MARKDOWN_LINES:,} lines.")
    if source.count("[") > limits.MARKDOWN_BRACKETS:  # each may start a link, and is slow to try
        raise StatementError(f"The statement has more than {limits.MARKDOWN_BRACKETS:,} brackets.")
    # The parser drops what lies past its own nesting limit, so ours has to be met first.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING + 4})
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False)
    parser.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False, double_inline=True)
    parser.block.ruler.before("table", "limits", _check_limits)

    environment: dict[str, object] = {}
    blocks = parser.parse(source, environment)
    budget = Budget()
    for block in blocks:
        for token in (block, *(block.children or ())):
            budget.spend(sum(len(str(value)) for value in token.attrs.values()))
            _adapt(token, folder)
    return str(parser.renderer.render(blocks, parser.options, environment))


def _check_limits(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    limits.check_nesting(state.level)
    if len(state.tokens) > limits.MARKDOWN_TOKENS:
        raise StatementError("The statement has too many table cells and other blocks.")
    return False


def _adapt(token: Token, folder: Folder) -> None:
    if token.type in _IS_DISPLAYED:
        token.content = formula_to_html(token.content, _IS_DISPLAYED[token.type], folder)
        token.type = "html_inline"
    elif token.type == "text":
        for marker in _SAMPLE_MARKERS:
            token.content = token.content.replace(marker, "")
    elif style := token.attrs.pop("style", None):
        token.attrs["align"] = str(style).removeprefix("text-align:")

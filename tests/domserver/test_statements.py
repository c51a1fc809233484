import re
from collections.abc import Mapping
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import domserver
from domserver.formats.statements import StatementError, render_statement

FILES = {
    "map.png": b"",
    "map.pdf": b"",
    "two words.svg": b"",
    "plan.pdf": b"",
    "parts/rules.tex": rb"Rules \includegraphics{map}",
    "solution.tex": b"Secret",
}
DEMO_STATEMENTS = sorted(Path(domserver.__file__).parent.glob("demo/contest/**/problem.en.tex"))


def render(source, format="tex"):
    return render_statement(format, "problem", FILES | {"problem": source.encode()})


def text_of(html):
    return unescape(re.sub(r"<[^>]*>", "", html)).strip()


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("\\problemname{Title}\none\n \ntwo", "<p>one</p>\n<p>two</p>"),
        ("a % remark\n  \nb\\dots \n \nc", "<p>a</p>\n<p>b…</p>\n<p>c</p>"),
        (r"\subsection*{A}\subsubsection{B}", "<h2>A</h2>\n<h3>B</h3>"),
        (r"\begin{Input}x\end{Input}", "<h2>Input</h2>\n<p>x</p>"),
        (r"a {\bf b} \emph{c}\\d", "<p>a <strong>b</strong> <em>c</em><br>d</p>"),
        ("\\textbf{a\n\nb}", "<p><strong>a</strong></p>\n<p><strong>b</strong></p>"),
        (r"\texttt{--x 'y'} \verb|%<\z|", "<p><code>--x 'y'</code> <code>%&lt;\\z</code></p>"),
        ("\\begin{verbatim}\n a % $\n\\end{verbatim}", "<pre> a % $</pre>"),
        (r"\begin{enumerate}\item a\item b\end{enumerate}", "<ol><li>a</li><li>b</li></ol>"),
        (r"\begin{center}x\end{center}", '<div class="align-center"><p>x</p></div>'),
    ],
)
def test_latex_structure(source, html):
    rendered = render(source)
    assert (rendered.html, rendered.warnings) == (html, ())


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"``a'' b--c---d", "“a” b–c—d"),
        (r"\"o\'{\i}\c c\aa{} \ss \& 5\%", "öíçå ß& 5%"),
        (r"\newcommand{\hi}[2][Hi]{#1, #2!}\hi{you} \hi[Bye]{me}", "Hi, you! Bye, me!"),
        (r"\def\twice#1{#1#1}\twice{ab} $\twice{\alpha}x$", "abab ααx"),
        (r"\newenvironment{aside}{(}{)}\begin{aside}x\end{aside}", "(x)"),
        (r"\ref{f}\begin{figure}\caption{C}\label{f}\end{figure}", "1\nFigure 1: C"),
        (r"\begin{enumerate}\item a\item\label{i}b\end{enumerate}\ref{i}", "ab\n2"),
        (r"\eqref{e}\begin{align}a&=1\nonumber\\b&=2\label{e}\end{align}", "(1)a=1b=2(1)"),
        (r"a\footnote{Note}", "a1\nNote"),
        (r"\footnote{\url{https://example.org/a%20b}}", "1\nhttps://example.org/a%20b"),
        (r"a\iffalse hint \ifx\fi hint\else b\fi\begin{comment}hint\end{comment}", "ab"),
        (r"\begin{document}a\end{document} hint", "a"),
        (r"$\mathbb{R}\mathbf{v}\mathbf{12}$", "ℝ𝐯𝟏𝟐"),
        (r"$a \not= b \not\in C$", "a≠b∉C"),
        (r"$\text{d\aa{}$x$\#}\texttt{\{<b>\}}$", "dåx#{<b>}"),
        (r"$a \mathbin{op} b := \mathop{f} \texttt{:=}$", "aopb:=f:="),
        (r"$a$$b$ \(c\) \[d\] $$e$$", "ab c d e"),
        ("\ufeffa\r\nb", "a b"),
    ],
)
def test_latex_text(source, text):
    rendered = render(source)
    assert (text_of(rendered.html), rendered.warnings) == (text, ())


def test_a_table_keeps_its_rules_alignment_and_spans():
    html = render(
        r"\begin{tabular}{|l*{2}{r}}\hline \bf a & \multicolumn{2}{c}{b}\\"
        r"\multirow{2}{*}{c} & d & e\\ & f & g\\\hline\end{tabular}"
    ).html
    cells = {text_of(content): tag for tag, content in re.findall("<td(.*?)>(.*?)</td>", html)}
    assert list(cells) == list("abcdefg")
    assert html.count("<strong>") == 1
    assert cells["a"] == ' class="align-left rule-left rule-above"'
    assert 'colspan="2"' in cells["b"]
    assert 'rule-below" colspan="1" rowspan="2"' in cells["c"]
    assert cells["g"] == ' class="align-right rule-below"'


@pytest.mark.parametrize(
    ("format", "source", "shown", "warning"),
    [
        ("tex", r"\fancy{a}{b}", "a b", r"\fancy"),
        ("tex", r"\begin{fancy}a\end{fancy}", "a", "fancy"),
        ("tex", r"$\fancy$", r"\fancy", r"\fancy"),
        ("tex", r"$a^b^c$", "a^b^c", "formula"),
        ("tex", "$a\n\nb", "a\nb", "not closed"),
        ("tex", r"\textbf{a", "a", "missing"),
        ("tex", r"\ref{nowhere}", "??", "nowhere"),
        ("tex", r"\begin{tikzpicture}\draw;\end{tikzpicture}", "missing", "tikzpicture"),
        ("tex", r"a\input{../problem.yaml}", "a", "../problem.yaml"),
        ("md", r"$\def\a{\a\a}\a$", r"\def\a", "formula"),
        ("md", "![A map](https://example.org/map.png)", "A map", "example.org"),
        ("html", '<img src="solution.tex" alt="x">', "x", "solution.tex"),
        ("html", '<a href="solution.tex">x</a>', "x", "solution.tex"),
        ("html", "<svg><text>y</text></svg>x", "x", "<svg>"),
    ],
)
def test_what_is_not_understood_is_reported(format, source, shown, warning):
    rendered = render(source, format)
    assert shown in text_of(rendered.html)
    assert any(warning in message for message in rendered.warnings)
    assert not rendered.images


def test_only_the_files_referred_to_are_listed():
    rendered = render(
        "\\illustration{0.5}{two words}{Caption} \\includegraphics{./plan.pdf}\n"
        "% \\includegraphics{map.pdf}\n\\input{parts/rules}"
    )
    assert rendered.images == {"two words.svg", "plan.pdf", "map.png"}
    assert '<img src="statement/two%20words.svg" alt="two words" width="360">' in rendered.html
    assert '<a href="statement/plan.pdf"' in rendered.html


def test_only_the_text_is_loaded_from_a_lazy_folder():
    loaded = []

    class Lazy(Mapping):
        def __getitem__(self, name):
            loaded.append(name)
            return FILES[name]

        def __iter__(self):
            return iter(FILES)

        def __len__(self):
            return len(FILES)

    assert render_statement("tex", "parts/rules.tex", Lazy()).warnings
    assert loaded == ["parts/rules.tex"]


def test_markdown():
    rendered = render(
        "# Title\n\n$a_1*b_2*c$[^n] ![m](map.png)\n\n# Input\n\n$$\nx\n$$\n\n"
        "| h |\n|--:|\n| 1 |\n\n{{nextsample}}\n\n[^n]: Note\n",
        "md",
    )
    assert "Title" not in rendered.html
    assert "nextsample" not in rendered.html
    for part in ("<h2>Input</h2>", "<msub>", 'display="block"', '<td class="align-right">'):
        assert part in rendered.html
    assert 'href="#statement-fn1"' in rendered.html
    assert 'id="statement-fn1"' in rendered.html
    assert (rendered.images, rendered.warnings) == ({"map.png"}, ())


def test_a_whole_html_page_becomes_a_fragment():
    rendered = render(
        "<!doctype html><html><head><title>T</title></head><body><h1>T</h1>"
        '<p class="fixed-top" style="color: red">a<p>b<ul><li>c<li>d</ul>Q&A',
        "html",
    )
    assert rendered.html == "<p>a</p><p>b</p><ul><li>c</li><li>d</li></ul>Q&amp;A"


def test_plain_text_is_shown_as_written():
    assert render("a <b>\n  $c$", "txt").html == '<pre class="plain">a &lt;b&gt;\n  $c$</pre>'


@pytest.mark.parametrize(
    ("format", "content", "reason"),
    [
        ("txt", b"caf\xe9", "not UTF-8"),
        ("txt", b"a" * 200_000, "larger than"),
        ("tex", b"{" * 1000, "nested"),
        ("tex", rb"\emph{" * 100, "nested"),
        ("tex", rb"\def\a{\a}\a", "expands"),
        ("tex", rb"\def\a#1{\a{#1#1}}\a x", "expands"),
        ("tex", rb"\input{problem}", "expands"),
        ("md", b"> " * 100 + b"a", "nested"),
        ("md", b"[" * 10_000, "brackets"),
        ("md", b"[a]: https://example.org/" + b"a" * 10_000 + b"\n\n" + b"[a] " * 100, "expands"),
        ("html", b"<div>" * 1000, "nested"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(format, content, reason):
    with pytest.raises(StatementError, match=reason):
        render_statement(format, "problem", {"problem": content})


@pytest.mark.parametrize("path", DEMO_STATEMENTS, ids=lambda path: path.parts[-3])
def test_the_demo_statements_render_without_warnings(path):
    files = {file.name: file.read_bytes() for file in path.parent.iterdir()}
    rendered = render_statement("tex", path.name, files)
    assert "<h2>Output</h2>" in rendered.html
    assert (rendered.images, rendered.warnings) == (files.keys() - {path.name}, ())


class Audit(HTMLParser):
    def __init__(self):
        super().__init__()
        self.files = set()

    def handle_starttag(self, tag, attrs):
        assert tag not in {"script", "style", "iframe", "object", "svg", "link", "form", "h1"}
        for name, value in attrs:
            assert not name.startswith("on")
            assert name not in {"style", "srcset", "background"}
            if name in {"src", "href"} and value.startswith("statement/"):
                self.files.add(unquote(value.removeprefix("statement/")))
            elif name in {"src", "href"}:
                assert (tag, name) == ("a", "href")  # followed only on a click
                assert value.lower().startswith(("#statement-", "http://", "https://", "mailto:"))


FRAGMENTS = [
    *"{}[]$&#%^_~\\\"'<>|*` \n",
    "\n\n",
    *r"""
    $$ \[ \] \\ \text{ \href{ \url{ \verb \def\a \a #1 \newcommand \newenvironment{a} \item
    \begin{a} \end{a} \begin{tabular} \end{tabular} \begin{align} \end{align} \begin{itemize}
    \multicolumn \multirow \cline \footnote \caption \label \ref \char \" \input \illustration
    \includegraphics width=1 \style{color:red} \class{a} \unicode{3c} \frac \not \overline \left(
    map.png solution.tex statement/solution.tex javascript:alert(1) //example.org/a.png ![a]( )
    <script> </script> <style> <math> <mtext> <svg> <table> <h1> <!-- --> <![ &lt; &#60;
    """.split(),  # noqa: SIM905
    '<img onerror="alert(1)" src="map.png">',
    '<img src="https://example.org/a.png">',
    '<a href="javascript:alert(1)" style="color: red">',
    r"$\text{<img src=statement/solution.tex onerror=alert(1)>}$",
    r"$\href{javascript:alert(1)}{x}$",
]


@seed(1)
@settings(max_examples=600, deadline=None, database=None)
@given(
    st.sampled_from(["tex", "md", "html", "txt"]),
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join),
)
def test_any_input_is_refused_or_made_safe(format, source):
    try:
        rendered = render(source, format)
    except StatementError:
        return
    audit = Audit()
    audit.feed(rendered.html)
    assert audit.files == rendered.images <= FILES.keys() - {"solution.tex"}

import io
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from judgehost.checkers import default, plain
from judgehost.contract.messages import Excerpt
from judgehost.contract.validator_flags import ValidatorFlags


def quoted(compare, answer, output, *flags):
    files = io.BytesIO(answer), io.BytesIO(output)
    return compare(*files, *flags).quoted(*files)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(*[st.sampled_from([b" ", b"\n", b" \r\n", b"\n\n"])] * 2), max_size=12),
    st.sampled_from([(b"a", b"A", None), (b"1", b"1", None), (b"1.0", b"1.01", 0.1)]),
    st.sampled_from([2, 5, 4096]),
)
def test_the_place_is_that_of_the_first_token_that_the_comparison_rejects(gaps, alike, block_bytes):
    starts = [b"".join(alike[side] + pair[side] for pair in gaps) for side in (0, 1)]
    flags = ValidatorFlags(absolute_tolerance=alike[2])
    with patch.object(default, "BLOCK_BYTES", block_bytes):
        found = quoted(default.find_difference, starts[0] + b"77 8", starts[1] + b"79 9", flags)
    assert [(it.line, it.after) for it in (found.answer, found.output)] == [
        (starts[0].count(b"\n") + 1, "77 8"),
        (starts[1].count(b"\n") + 1, "79 9"),
    ]


def test_a_few_lines_are_quoted_from_far_into_a_file():
    answer = b"".join(b"%d x\n" % number for number in range(1, 50_001))
    output = answer.replace(b"\n40000 x", b"\n40000 y")
    before, after = "39997 x\n39998 x\n39999 x\n", "\n40001 x\n40002 x\n40003 x"
    in_line = Excerpt(40_000, before + "40000 ", "y" + after)
    assert quoted(default.find_difference, answer, output, ValidatorFlags()).output == in_line
    assert quoted(plain.exact_difference, answer, output).output == in_line
    by_line = quoted(plain.white_difference, answer, output).output
    assert (by_line, by_line.first_line) == (Excerpt(40_000, before, "40000 y" + after), 39_997)


def test_a_long_line_is_cut_and_a_missing_end_is_shown():
    line = b"1 " * 10_000
    found = quoted(default.find_difference, line + b"2 " + line, line, ValidatorFlags())
    assert found.answer == Excerpt(1, "…" + "1 " * 200, "2 " + "1 " * 199 + "…")
    assert found.output.after == ""

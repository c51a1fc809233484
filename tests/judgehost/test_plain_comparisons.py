import io
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from judgehost.checkers import plain

SPACE = st.text(" \t\r\n", max_size=3)
PAIRS = st.lists(st.tuples(SPACE, SPACE, st.sampled_from(["", "a", "B", "a b"])), max_size=5)


def lines_of(text):
    lines = [line.split() for line in text.split(b"\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


@given(PAIRS, st.sampled_from([b"", b"", b"b"]), st.integers(1, 9))
def test_both_agree_with_plain_references(pairs, extra, block_bytes):
    answer = "".join(space + word for space, _, word in pairs).encode()
    output = "".join(space + word for _, space, word in pairs).encode() + extra
    with patch.object(plain, "BLOCK_BYTES", block_bytes):
        white = plain.white_difference(io.BytesIO(answer), io.BytesIO(output))
        exact = plain.exact_difference(io.BytesIO(answer), io.BytesIO(output))
    assert (white is None, exact is None) == (
        lines_of(answer) == lines_of(output),
        answer == output,
    )

import io
import math
import re
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgehost.checkers import default
from judgehost.checkers.long_tokens import LongToken
from judgehost.contract.validator_flags import ValidatorFlags, parse_validator_flags

NUMERIC = re.compile(rb"[+-]?([0-9]*\.[0-9]+|[0-9]+\.?)([eE][+-]?[0-9]+)?")
quick = settings(max_examples=600, derandomize=True, deadline=None, database=None)


def accepts(answer, output, flags):
    return default.find_difference(io.BytesIO(answer), io.BytesIO(output), flags) is None


def value(token):
    return float(token) if NUMERIC.fullmatch(token) and math.isfinite(float(token)) else None


def reference(answer, output, flags):
    def matches(wanted, found):
        if wanted == found or (not flags.case_sensitive and wanted.lower() == found.lower()):
            return True
        if value(wanted) is None or value(found) is None:
            return False
        error, absolute, relative = (
            abs(value(found) - value(wanted)),
            flags.absolute_tolerance,
            flags.relative_tolerance,
        )
        return (absolute is not None and error <= absolute) or (
            relative is not None and error <= relative * abs(value(wanted))
        )

    if flags.space_change_sensitive and re.split(rb"\S+", answer) != re.split(rb"\S+", output):
        return False
    wanted, found = answer.split(), output.split()
    return len(wanted) == len(found) and all(map(matches, wanted, found))


ALIKE = [
    [b"1", b"1.0", b"+1.", b"1.05", b"10E-1", b"0.95", b"0000000001.000000", b"1,1", b"1_0"],
    [b"0", b"-0", b".01", b"1e-999", b"0x0", b"\0", b"false", b"null"],
    [b"100", b"104", b"1e2", b"-100", b"1e999", b"1E999", b"inf", b"[100]"],
    [b"yes", b"YES", b"yesyesyesyes", b"YESyesyesyes", b"\xc9", b"\xe9"],
]
spaces = st.sampled_from([b" ", b"\n", b"\r\n", b"  ", b"\t\v\f", b""])
token_pairs = st.sampled_from(ALIKE).flatmap(lambda it: st.tuples(*[st.sampled_from(it)] * 2))
pieces = st.one_of(token_pairs, st.tuples(spaces, spaces), spaces.map(lambda it: (it, it)))
same_tokens = token_pairs.map(lambda pair: (pair[0] + b" ",) * 2)
tolerances = st.sampled_from([None, 0.0, 0.1])
any_flags = st.builds(
    ValidatorFlags,
    case_sensitive=st.booleans(),
    space_change_sensitive=st.booleans(),
    absolute_tolerance=tolerances,
    relative_tolerance=tolerances,
)


@quick
@given(st.lists(pieces | same_tokens, max_size=6), any_flags, st.sampled_from([1, 2, 5, 16, 4096]))
def test_agrees_with_a_plain_reference(pairs, flags, block_bytes):
    answer, output = (b"".join(pair[side] for pair in pairs) for side in (0, 1))
    with patch.object(default, "BLOCK_BYTES", block_bytes):
        assert accepts(answer, output, flags) == reference(answer, output, flags)


@quick
@given(
    st.lists(st.sampled_from([b"0", b"00", b"1", b"25", b".", b"e", b"E-", b"-", b"+"]), min_size=1)
)
def test_long_token_keeps_its_value(parts):
    token = LongToken()
    for part in parts:
        token.extend(part)
    assert value(token.short_form()) == value(b"".join(parts))


@pytest.mark.parametrize(
    ("answer", "output", "args", "expected"),
    [
        (b"inf", b"0", "float_tolerance 0.5", False),
        (b"inf", b"-inf", "float_tolerance 0.5", False),
        (b"1", b"nan", "float_tolerance 0.5", False),
        (b"inf", b"INF", "float_tolerance 0.5", True),
        (b"nan", b"nan", "float_tolerance 0.5", True),
        (b"1e999", b"0", "float_relative_tolerance 0.5", False),
        (b"1 2", b"1,2 ", "float_tolerance 0.5", False),
        (b"10", b"5", "float_relative_tolerance 0.5", True),
        (b"5", b"10", "float_relative_tolerance 0.5", False),
        (b"1", b"1.0", "", False),
        (b"a b\n", b"\nA\tb", "", True),
        (b"a\n", b"a", "space_change_sensitive", False),
    ],
)
def test_rules(answer, output, args, expected):
    assert accepts(answer, output, parse_validator_flags(args.split())) == expected


def test_memory_stays_bounded_on_one_huge_token():
    output = b"1." + b"0" * (20 << 20)
    tracemalloc.start()
    try:
        assert accepts(b"1", output, parse_validator_flags(["float_tolerance", "0"]))
        assert tracemalloc.get_traced_memory()[1] < 2 << 20
    finally:
        tracemalloc.stop()

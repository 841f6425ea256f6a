import io
import json
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.api import parsing
from app.errors import InvalidError

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=20)


def parse(body):
    return parsing.Parser(io.BytesIO(body)).document()


def in_tiny_steps(body, read_bytes):
    with patch.multiple(parsing, READ_BYTES=read_bytes, SMALL_CONTAINER=12):
        return parse(body)


@given(VALUES, st.booleans(), st.sampled_from([None, 1]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_value_is_read_as_the_standard_library_reads_it(value, escaped, indent, encoding):
    body = json.dumps(value, ensure_ascii=escaped, indent=indent).encode(encoding)

    for read_bytes in (1, 7, 1000):
        assert in_tiny_steps(body, read_bytes) == value


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'[]{},:" \\', '"a"', '"a":', "1", "-", ".5", "e3", "true", "nul"])).map("".join))
@example("[1,2,3,4,5,6,7,]")
@example('{"a":1,"b":2,"c":3,}')
@example("[,1,2,3,4,5,6,7]")
@example("[1,2,3,4,5,6,7")
def test_what_the_standard_library_refuses_is_refused(text):
    try:
        expected = json.loads(text)
    except ValueError:
        with pytest.raises(InvalidError, match="not valid JSON"):
            in_tiny_steps(text.encode(), 3)
    else:
        assert in_tiny_steps(text.encode(), 3) == expected


def test_a_fault_is_placed_within_the_whole_body():
    with pytest.raises(InvalidError, match="Expecting ',' delimiter at character 200003"):
        parse(b"[" + b"1," * 100_000 + b"1 1]")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (json.dumps(dict.fromkeys(range(1001))).encode(), "1,000 keys"),
        (json.dumps({"a" * 2049: 0}).encode(), "A key"),
        (b"[" * 100_000, "nested"),
        (b"[" * 65 + b"]" * 65, "nested"),
        (json.dumps([[0] * 500] * 3000).encode(), "values"),
        (json.dumps([[{}] * 400] * 1000).encode(), "arrays and objects"),
        (json.dumps("a" * 5_000_000).encode(), "characters"),
        (b"1" * 5000, "not valid JSON"),
        (b'"\xff\xff\xff"', "not valid JSON"),
    ],
)
def test_a_body_that_no_route_could_want_is_refused(body, reason):
    with pytest.raises(InvalidError, match=reason):
        parse(body)


def test_a_large_value_is_not_spelled_out_in_a_message():
    assert repr(parse(json.dumps([0] * 10_000).encode())) == "[…]"
    assert repr(parse(json.dumps({"kind": [0] * 10_000}).encode())) == "{…}"


def test_the_longest_text_fits_however_it_is_spelled():
    assert parse(json.dumps(["🙂" * 100_000]).encode()) == ["🙂" * 100_000]

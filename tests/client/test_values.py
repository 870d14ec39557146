import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chips.client.values import cut_between_words, decode, encode, indented

leaves = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
trees = st.recursive(
    leaves | st.text(), lambda each: st.lists(each) | st.dictionaries(st.text(), each), max_leaves=9
)


@given(trees)
def test_json_is_read_and_written_as_the_standard_library_does(tree):
    assert decode(json.dumps({"it": tree}).encode()) == {"it": tree}
    assert json.loads(encode(tree)) == tree
    assert indented(tree) == json.dumps(tree, indent=2)


@pytest.mark.parametrize(
    "text",
    ["0.1234567890123456789012", "1e400", "-0.0", "1.50", "9" * 50, '"\\ud800"', '"é\\u0000"'],
)
def test_input_passes_through_as_it_was_written(text):
    data = f'{{"it":[{text}]}}'.encode()
    assert encode(decode(data)) == data


@pytest.mark.parametrize(
    "data",
    [b'{"a":{"b":1,"b":2}}', b'{"a":NaN}', b"[]", b"", b'{"a":', b"{} {}", b"\xff", b"[" * 100_000],
)
def test_what_is_not_one_clear_object_is_refused(data):
    with pytest.raises(ValueError, match=r"\w"):
        decode(data)


@pytest.mark.parametrize("value", [float("nan"), -float("inf"), Decimal("NaN"), {1: 2}, b"", {1}])
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises((TypeError, ValueError)):
        encode([value])


def test_a_long_text_is_never_cut_inside_a_word():
    texts = ("use it", "use it now", "use ghp_0123456789", "ghp_0123456789")
    assert [cut_between_words(text, 7) for text in texts] == ["use it", "use it…", "use…", "…"]

import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from chips.core.ids import code_digest, new_code, new_id, read_id
from chips.core.text import one_line, visible
from chips.core.wire import abridge, dumps, loads, read_body

texts = st.text(st.characters())
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.decimals(allow_nan=False, allow_infinity=False)
    | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=15,
)


@given(values)
def test_what_was_received_is_stored_as_ascii_and_reads_back_the_same(value):
    stored = dumps(read_body(dumps(value).encode()))
    assert stored.isascii()
    assert "\0" not in stored
    assert dumps(loads(stored)) == stored


@given(values)
def test_the_quick_encoder_means_what_the_escaping_one_does(value):
    escaped_beside_it = dumps([value, "\N{SNOWMAN}"])
    assert repr(loads(escaped_beside_it)[0]) == repr(loads(dumps(value)))


def test_an_abridged_object_is_small_however_the_whole_was_shaped():
    wide = {str(n) * 500: ["x" * 400] * 50 for n in range(50)}
    assert len(dumps(abridge({"action": {"kind": "k", "input": wide}}))) < 10_000


@given(texts)
def test_visible_text_has_nothing_that_a_screen_would_obey(text):
    # One that this Python does not know is a later Unicode's letter, or is drawn as a box.
    assert all(c.isprintable() or unicodedata.category(c) == "Cn" for c in visible(text))
    assert len(one_line(text, 10)) <= 10


def test_invisible_characters_are_spelled_out_and_ordinary_ones_kept():
    assert visible("\x1b[2J\u202eexe\u200b\u3164") == r"\x1b[2J\u202eexe\u200b\u3164"
    assert visible("naïve 日本 ❤️") == "naïve 日本 ❤️"


def test_ids_and_codes_are_read_however_they_are_typed():
    run_id, code = new_id("run"), new_code()
    assert read_id(run_id.lower(), "run") == run_id
    assert read_id(run_id, "apr") is None
    assert code_digest(f" {code.lower().replace('-', ' ').replace('0', 'o')}") == code_digest(code)


@given(values)
def test_the_quick_decoder_means_what_the_lenient_one_does(value):
    beside_a_lone_surrogate = dumps([value, "\ud83d"])
    assert repr(loads(beside_a_lone_surrogate)[0]) == repr(loads(dumps(value)))

"""Input as people type it gives the same result as clean input."""

import pytest

from chips.cli.terminal.answers import read_answer
from chips.client.errors import Failure
from chips.local.addresses import origin


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("chips.example.com", "https://chips.example.com"),
        (" HTTPS://Chips.Example.com:443/ ", "https://chips.example.com"),
        ("https://chips.example.com/#pair=7K3M-Q9XD-2B4F", "https://chips.example.com"),
        ("localhost:4431/v1/", "http://localhost:4431"),
        ("[::1]:4431", "http://[::1]:4431"),
    ],
)
def test_an_address_is_read_however_it_is_typed(typed, meant):
    assert origin(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "ftp://example.com", "https://a b", "example.com:port", "example.com/chips"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(Failure):
        origin(typed)


def question(*values, **fields):
    options = [{"value": value, "label": f"Use {value}"} for value in values]
    return {"question_id": "q", "options": options, **fields}


@pytest.mark.parametrize("typed", ["2", "#2", "blue", " BLUE ", "use blue"])
def test_an_option_is_chosen_by_number_value_or_label(typed):
    assert read_answer(question("red", "blue"), typed)["values"] == ["blue"]


def test_several_options_go_between_commas():
    colours = question("red", "blue", "green", multi_select=True)
    assert read_answer(colours, "green, 1")["values"] == ["green", "red"]


def test_a_number_that_could_mean_two_options_is_not_guessed():
    with pytest.raises(Failure, match="#1 or #2"):
        read_answer(question("2", "4"), "2")


def test_other_words_are_free_text_only_where_that_is_allowed():
    assert read_answer(question("red", allow_free_text=True), "teal")["free_text"] == "teal"
    with pytest.raises(Failure, match="not an option"):
        read_answer(question("red", allow_free_text=False), "teal")

import pytest

from chips.api.routes.markdown import MAX_CHARACTERS, read_markdown


def test_blocks_and_emphasis_become_a_tree():
    assert read_markdown("# Plan\n7. Run `make`\n```sh\nls\n```") == [
        ["h1", "Plan"],
        ["ol", ["li", ["number", "7."], ["p", "Run ", ["code", "make"]]]],
        ["pre", ["info", "sh"], "ls\n"],
    ]


@pytest.mark.parametrize(
    "text",
    ["[docs](https://a.test)", "![a](b)", "[x]: rm", "<!-- rm -->", "<b>a</b>", "&#x202e;"],
)
def test_what_could_hide_something_stays_text(text):
    assert read_markdown(text) == [["p", text]]


@pytest.mark.parametrize(
    "text",
    ["| a |\n|---|\n| b | dropped |", "> " * 200 + "deep", "*" * 9000 + "a" + "*" * 9000],
)
def test_a_text_that_formatting_would_shorten_is_not_formatted(text):
    assert read_markdown(text) is None


def test_a_long_text_is_not_formatted():
    assert read_markdown("a" * (MAX_CHARACTERS + 1)) is None

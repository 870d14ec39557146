"""An edit must fit the ask's JSON Schema, which is the agent's and may be anything."""

import socket

import pytest

from tests.protocol.team import issue_paths

REFUND = {
    "type": "object",
    "properties": {"usd": {"$ref": "#/$defs/amount"}},
    "$defs": {"amount": {"type": "number", "maximum": 100}},
}


@pytest.fixture
def edit(chips):
    harness = chips.owner.register()

    def edit(schema, updated):
        asked = harness.ask(action={"kind": "refund", "input": {"usd": 9}}, input_schema=schema)
        return chips.owner.decide(asked["approval_id"], "edited", updated_input=updated)

    return edit


def test_only_an_edit_that_fits_is_approved(edit):
    refused = edit(REFUND, {"usd": "five"})
    assert issue_paths(refused) == ["updated_input.usd"]
    assert "usd: 'five' is not of type 'number'" in refused.message
    assert edit(REFUND, {"usd": 5.5})["resolution"] == "edited"


def test_a_reference_to_an_address_is_never_fetched(edit):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        refused = edit({"$ref": f"http://127.0.0.1:{listener.getsockname()[1]}/schema"}, {})
        assert "another document" in refused.message
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_pattern_that_never_ends_is_cut_off(edit, monkeypatch):
    monkeypatch.setattr("chips.api.edit_check.MOST_SECONDS", 0.6)
    assert "took too long" in edit({"pattern": "^(a+)+$"}, "a" * 50 + "!").message

"""The OpenAPI document and the event reference."""

import json
from pathlib import Path

import jsonschema_rs
import pytest
import schemathesis

from chips.api.event_reference import markdown
from chips.core.wire import dumps
from tests.protocol.samples import EVENTS
from tests.protocol.scene import BY_NAME, Scene, assert_described, openapi
from tests.protocol.team import question


def test_the_event_reference_is_current():
    written = (Path(__file__).parents[2] / "docs" / "events.md").read_text()
    assert written == markdown() + "\n", "python -m chips.api.event_reference > docs/events.md"


def test_the_served_document_is_valid_openapi_with_every_route_named_and_summarised(chips):
    served = json.loads(chips.nobody.request("GET", "/openapi.json").content)
    assert served == openapi()
    schemathesis.openapi.from_dict(served).validate()
    operations = [each for path in served["paths"].values() for each in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(BY_NAME)
    assert all(operation["summary"] for operation in operations)


@pytest.fixture(scope="module")
def sendable_event():
    schema = {"$ref": "#/components/schemas/EventInput", "components": openapi()["components"]}
    return jsonschema_rs.Draft202012Validator(schema)


def test_the_schema_takes_every_event_that_the_server_does(team, harness, sendable_event):
    scene = Scene(team, harness)
    for type in EVENTS:
        sendable_event.validate(json.loads(dumps(scene.event(type))))


@pytest.mark.parametrize(
    "event",
    [
        {"type": "budget.warning"},
        {"type": "message.post"},
        {"type": "message.post", "text": "Hello", "run_id": "1"},
        {"type": "usage", "scope": "day", "model": "m"},
        {
            "type": "approval.request",
            "approval_id": "apr_" + "0" * 26,
            "action": {"kind": "a", "b": 1},
        },
    ],
)
def test_the_schema_refuses_what_the_server_does(team, sendable_event, event):
    assert not sendable_event.is_valid(event)
    assert team.harness.post("/events", event).status in (403, 422)


def test_abridged_lists_fit_the_schema(harness):
    long = "x" * 10_000
    run_id = harness.start_run(goal=long)
    harness.ask(run_id, action={"kind": "write", "input": {"a": {"b": [long]}}})
    question(harness, run_id, questions=[{"question_id": "a", "prompt": long}])
    for name, query in {
        "runs": {"harness_id": harness.id},
        "approvals": {"run_id": run_id},
        "questions": {"run_id": run_id},
        "events": {"run_id": run_id, "brief": "true"},
    }.items():
        page = harness.get(f"/{name}", **query)
        assert page[name][0]["truncated"] is True
        assert_described(f"GET /v1/{name}", page)

"""Schemathesis finds no server error, and no answer outside the OpenAPI document."""

import os
import uuid
from collections import Counter

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.protocol.scene import BY_NAME, Scene

EXAMPLES = int(os.environ.get("CHIPS_TEST_EXAMPLES", 5))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
# These make the server post to an address that the caller gives.
POST_ELSEWHERE = {"PUT /v1/push/subscription", "POST /v1/push/routes", "POST /v1/push/test"}
FUZZED = [name for name in BY_NAME if name not in POST_ELSEWHERE]
IDS = {"run_id", "space_id", "harness_id", "approval_id", "ask_id", "person", "standing_id"}
NEW_IDS = {
    "run.started": "run_id",
    "space.created": "space_id",
    "approval.request": "approval_id",
    "question.ask": "ask_id",
}


@pytest.fixture(scope="module")
def team(apart):
    apart.admin.post(f"/people/{apart.keeper.id}/role", {"role": "admin"})
    return apart


@pytest.fixture(scope="module")
def schema(team):
    document = team.nobody.request("GET", "/openapi.json").json
    for operations in document["paths"].values():
        for operation in operations.values():
            del operation["security"]  # Or made-up credentials would replace the real ones.
    return schemathesis.openapi.from_dict(document)


@pytest.fixture(scope="module")
def session():
    with requests.Session() as session:
        session.trust_env = False  # No proxy, so nothing leaves loopback.
        yield session


def signing_as(caller):
    def sign(request):
        body = request.body.encode() if isinstance(request.body, str) else request.body or b""
        request.headers["Idempotency-Key"] = key = uuid.uuid4().hex
        request.headers.update(caller.credentials(request.method, request.path_url, key, body))
        return request

    return sign


def make_real(case, scene):
    """Random ids name nothing, so they alone would never get past 404."""
    body = case.body if isinstance(case.body, dict) else {}
    body.pop("idempotency_key", None)  # Generated keys repeat, and a repeat skips the rules.
    for fields in (case.path_parameters or {}, case.query or {}, body):
        for name in IDS & set(fields) - {NEW_IDS.get(str(body.get("type")))}:
            fields[name] = getattr(scene, name)


@pytest.mark.parametrize("name", FUZZED)
def test_every_answer_is_one_that_the_document_describes(team, schema, session, name):
    method, path = name.split()
    operation, statuses = schema[path][method], Counter()
    takes_any_event = name.startswith("POST") and path.endswith("/events")

    @settings(
        max_examples=EXAMPLES * (8 if takes_any_event else 1),
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(
        case=st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes(name)),
        real=st.sampled_from([True, True, False]),
    )
    def fuzz(case, real):
        for wait in {"timeout", "wait"} & set(case.query or ()):
            case.query[wait] = 0
        if path.endswith("/wait"):
            case.query = {**(case.query or {}), "timeout": 0}
        # A write may retire the harness or change its policy, so each gets one of its own.
        scene = Scene(team, None if method == "GET" else team.new_harness())
        if real:
            make_real(case, scene)
        for caller in (scene.harness, team.keeper):
            response = case.call(team.keeper.server.url, session=session, auth=signing_as(caller))
            statuses[response.status_code] += 1
            case.validate_response(response, checks=CHECKS)

    fuzz()
    assert statuses
    assert not statuses[401] or BY_NAME[name].callers is None, "a request was wrongly signed"


def modes(name):
    """What fits the schema and, where a route takes anything, what does not."""
    route = BY_NAME[name]
    return list(GenerationMode) if route.body or route.query else [GenerationMode.POSITIVE]

"""Every route, called by every kind of caller. `team.py` says who each is."""

import uuid

import pytest

from chips.api.app import App
from tests.protocol.scene import BY_NAME, Scene, assert_described
from tests.protocol.team import Team

UNKNOWN = ["nobody", "revoked_token", "revoked_device"]
KNOWN = ["harness", "neighbour", "stranger", "keeper", "member", "guest", "outsider", "admin"]

# The callers in UNKNOWN get 401, except from a route that is open to anyone. The push
# service here is one that the operator named, where only an admin may subscribe a browser.
OPEN_TO_ANYONE = {
    "GET /openapi.json": 200,
    "GET /v1/health": 200,
    "POST /v1/pair": 201,
    "POST /v1/pair/preview": 200,
    "POST /v1/connect": 201,
}
TABLE = """
                                                     ┌ harnesses ┐ ┌───── people ──────┐
                                                      own nbr str  keep mem gst out adm
GET /v1/me                                            200 200 200   200 200 200 200 200
GET /v1/metrics                                       403 403 403   403 403 403 403 200
POST /v1/events                                       201 201 403   201 201 201 403 403
POST /v1/runs/{run_id}/events                         201 403 403   201 201 201 403 403
POST /v1/harnesses/{harness_id}/events                201 403 403   201 201 201 403 403
GET /v1/events                                        200 200 200   200 200 200 200 200
GET /v1/runs                                          200 200 200   200 200 200 200 200
GET /v1/runs/{run_id}                                 200 200 404   200 200 200 404 404
GET /v1/runs/{run_id}/story                           200 200 404   200 200 200 404 404
GET /v1/runs/{run_id}/timeline                        200 200 404   200 200 200 404 404
GET /v1/approvals                                     200 200 200   200 200 200 200 200
GET /v1/approvals/{approval_id}                       200 200 404   200 200 200 404 404
GET /v1/approvals/{approval_id}/wait                  200 200 404   200 200 200 404 404
POST /v1/approvals/{approval_id}/decision             403 403 403   201 403 403 403 403
GET /v1/questions                                     200 200 200   200 200 200 200 200
GET /v1/questions/{ask_id}                            200 200 404   200 200 200 404 404
GET /v1/questions/{ask_id}/wait                       200 200 404   200 200 200 404 404
POST /v1/questions/{ask_id}/answer                    403 403 403   201 403 403 403 403
GET /v1/approvals/{approval_id}/secrets               403 403 403   200 403 403 404 404
GET /v1/questions/{ask_id}/secrets                    403 403 403   200 403 403 404 404
DELETE /v1/approvals/{approval_id}                    403 403 403   200 403 403 404 200
DELETE /v1/questions/{ask_id}                         403 403 403   200 403 403 404 200
GET /v1/spaces                                        200 200 200   200 200 200 200 200
GET /v1/harnesses/{harness_id}/spaces                 200 200 404   200 200 200 404 200
POST /v1/harnesses/{harness_id}/spaces                201 403 403   403 403 403 403 403
GET /v1/harnesses                                     200 200 200   200 200 200 200 200
POST /v1/harnesses                                    403 403 403   201 201 403 201 201
GET /v1/harnesses/{harness_id}                        200 404 404   200 200 200 404 200
DELETE /v1/harnesses/{harness_id}                     200 403 403   200 403 403 403 200
GET /v1/harnesses/{harness_id}/tokens                 403 403 403   200 403 403 403 200
POST /v1/harnesses/{harness_id}/tokens                403 403 403   201 403 403 403 201
DELETE /v1/harnesses/{harness_id}/tokens/{token_id}   403 403 403   200 403 403 403 200
POST /v1/policy/explain                               403 403 403   200 200 200 404 200
POST /v1/policy/replay                                403 403 403   200 403 403 403 200
GET /v1/policy/suggestions                            403 403 403   200 200 200 404 200
GET /v1/policy/file                                   403 403 403   200 200 403 200 200
POST /v1/policy/file/diff                             403 403 403   200 200 403 200 200
POST /v1/policy/file/apply                            403 403 403   200 200 403 200 200
GET /v1/participants                                  200 200 200   200 200 200 200 200
POST /v1/pairing-codes                                403 403 403   201 201 201 201 201
POST /v1/invites                                      403 403 403   403 403 403 403 201
GET /v1/devices                                       403 403 403   200 200 200 200 200
DELETE /v1/devices/{device_id}                        403 403 403   200 403 403 403 200
POST /v1/people/{person}/role                         403 403 403   403 403 403 403 201
DELETE /v1/people/{person}                            403 403 403   403 403 403 403 200
POST /v1/people/{person}/codes                        403 403 403   403 403 403 403 201
GET /v1/pairing-codes                                 403 403 403   200 200 200 200 200
POST /v1/devices/{device_id}/name                     403 403 403   201 403 403 403 201
GET /v1/groups                                        403 403 403   200 200 403 200 200
POST /v1/groups                                       403 403 403   403 403 403 403 201
DELETE /v1/groups/{group}                             403 403 403   403 403 403 403 200
GET /v1/workspace/policy                              403 403 403   200 200 403 200 200
POST /v1/workspace/policy                             403 403 403   403 403 403 403 201
GET /v1/auditors                                      403 403 403   403 403 403 403 200
POST /v1/auditors                                     403 403 403   403 403 403 403 201
DELETE /v1/auditors/{auditor_id}                      403 403 403   403 403 403 403 200
POST /v1/connections                                  403 403 403   201 201 403 201 201
POST /v1/disconnect                                   200 200 200   403 403 403 403 403
POST /v1/markdown                                     403 403 403   200 200 200 200 200
GET /v1/prices                                        200 200 200   200 200 200 200 200
POST /v1/prices                                       403 403 403   403 403 403 403 201
DELETE /v1/prices/{model}                             403 403 403   403 403 403 403 200
GET /v1/spend                                         403 403 403   200 200 200 200 200
GET /v1/push                                          403 403 403   200 200 200 200 200
PUT /v1/push/settings                                 403 403 403   200 200 200 200 200
PUT /v1/push/subscription                             403 403 403   403 403 403 403 200
POST /v1/push/routes                                  403 403 403   201 201 201 201 201
DELETE /v1/push/routes/{route_id}                     403 403 403   200 404 404 404 200
POST /v1/push/test                                    403 403 403   200 404 404 404 200
GET /v1/retention                                     403 403 403   200 200 200 200 200
POST /v1/audit/erasures                               403 403 403   403 403 403 403 200
GET /v1/audit/export                                  403 403 403   403 403 403 403 200
GET /v1/audit/verify                                  403 403 403   403 403 403 403 200
"""
EXPECTED = {
    name: dict.fromkeys(UNKNOWN + KNOWN, status) for name, status in OPEN_TO_ANYONE.items()
} | {
    f"{method} {path}": dict.fromkeys(UNKNOWN, 401) | dict(zip(KNOWN, map(int, row), strict=True))
    for method, path, *row in map(str.split, TABLE.splitlines()[3:])
}


@pytest.fixture
def team(apart):
    return apart


def test_no_route_is_left_out(chips):
    assert set(EXPECTED) == set(BY_NAME)
    served = {rule.rule for rule in App(chips.node).url_map.iter_rules()}
    beside_the_table = served - {route.path for route in BY_NAME.values()}
    assert not [path for path in beside_the_table if path.startswith("/v1")]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_caller_gets_its_status_in_the_described_shape(team, name):
    if name == "POST /v1/disconnect":  # It revokes the token that calls it.
        team = Team(team.nobody.server)

    def new_scene():
        return Scene(
            team, team.new_harness() if BY_NAME[name].handler.__name__ == "retire" else None
        )

    scene, got = new_scene(), {}
    for who in UNKNOWN + KNOWN:
        method, target, body = scene.request(name)
        head = team.admin.get("/me")["head_seq"]
        answer = scene.caller(who).request(method, target, body, key=uuid.uuid4().hex)
        got[who] = answer.status
        assert_described(name, answer)
        if answer.status >= 400:
            assert team.admin.get("/me")["head_seq"] == head, f"refusing {who} was logged"
        elif method != "GET":
            scene = new_scene()
    assert got == EXPECTED[name]


@pytest.mark.parametrize("path", ["/events", "/runs", "/approvals", "/questions", "/spaces"])
def test_a_list_holds_nothing_from_a_space_that_the_caller_is_not_in(team, path):
    scene = Scene(team)
    assert scene.run_id and scene.approval_id and scene.ask_id
    for who in KNOWN:
        items = scene.caller(who).get(path, limit=1000)[path[1:]]
        sees_it = any(item.get("space_id") == team.space_id for item in items)
        assert sees_it == (who not in ("stranger", "outsider", "admin")), who

"""Requests as people really send them give the clean request's result, or a clear refusal."""

import socket
from contextlib import suppress
from decimal import Decimal

import psutil
import pytest

from chips.core.ids import new_id
from chips.core.wire import MAX_BODY_BYTES, MAX_VALUES, dumps
from tests.support.callers import Caller, in_background
from tests.support.servers import ThreadServer, until


@pytest.fixture(scope="module")
def harness(chips):
    return chips.owner.register()


def ask(**fields):
    approval_id = new_id("apr")
    event = {"type": "approval.request", "approval_id": approval_id, "action": {"kind": "deploy"}}
    return event | {"idempotency_key": approval_id} | fields


def test_a_form_content_type_a_bom_and_lower_case_are_all_read(chips, harness):
    run_id, event = harness.start_run(), ask()
    body = b"\xef\xbb\xbf" + dumps(event | {"approval_id": event["approval_id"].lower()}).encode()
    headers = {
        "authorization": f"bearer {harness.token}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    posted = Caller(chips).request("POST", f"/v1/runs/{run_id.lower()}/events", body, headers)
    assert (posted["approval_id"], posted["run_id"]) == (event["approval_id"], run_id)
    assert harness.get(f"/approvals/{event['approval_id'].lower()}").status == 200


@pytest.mark.parametrize("target", ["//v1/events", "/v1/events/"])
def test_a_stray_slash_needs_no_redirect(chips, harness, target):
    assert harness.request("POST", target, dumps(ask()).encode()).status == 201
    assert chips.owner.request("GET", target).status == 200


def test_awkward_input_comes_back_exactly(chips, harness):
    sent = (
        '{"z":"a\\u0000b","a":"\\ud83d","10":"\\ud83d\\ude00","2":123456789012345678901234567890,'
        '"m":[1.10,1E+400,0.1000000000000000000000000001,null,true]}'
    )
    event = ask(question="\0\ud83d", idempotency_key="\0\ud83d")
    body = dumps(event).replace('"deploy"', f'"deploy\\u0000","input":{sent}')
    approval_id = harness.request("POST", "/v1/events", body.encode())["approval_id"]
    for path in (f"/approvals/{approval_id}", "/approvals", "/events"):
        assert sent.encode() in harness.get(path, limit=1000).content
    assert chips.owner.decide(approval_id, reason="\0").status == 201
    assert harness.get("/approvals", q="\0")["approvals"][0]["approval_id"] == approval_id
    assert chips.owner.verify()["ok"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b'{"type": NaN}',
        b'{"type": "run.sta',
        b"\xff",
        b'{"a": 1, "a": 2}',
        b"1" * 5000 + b"e0",
    ],
    ids=["empty", "nan", "truncated", "not utf-8", "repeated key", "endless number"],
)
def test_what_is_not_json_is_400(harness, body):
    assert harness.request("POST", "/v1/events", body).refusal == (400, "invalid_frame")


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"expires_in": "soon"}, "expires_in"),
        ({"expires_in": 0}, "expires_in"),
        ({"expires_in": True}, "expires_in"),
        ({"expires_in": 7 * 24 * 3600 + 1}, "expires_in"),
        ({"action": {"kind": "deploy", "external": "false"}}, "action.external"),
        ({"action": {"kind": "deploy", "externel": True}}, "action.externel"),
        ({"action": {"kind": "pay", "money_usd": Decimal("-0.01")}}, "action.money_usd"),
        ({"action": {}}, "action.kind"),
        ({"action": "deploy"}, "action"),
        ({"risk": "legal"}, "risk"),
        ({"risk": ["legal", "scary"]}, "risk[1]"),
        ({"approval_id": "apr_1"}, "approval_id"),
        ({"idempotency_key": None}, "idempotency_key"),
        ({"idempotency_key": "k" * 256}, "idempotency_key"),
        ({"type": "approval.requested"}, "type"),
        ({"type": "usage", "scope": "step", "model": "m", "input_tokens": -1}, "input_tokens"),
    ],
)
def test_a_wrong_field_is_422_and_named(harness, fields, path):
    refused = harness.request("POST", "/v1/events", dumps(ask(**fields)).encode())
    assert refused.refusal == (422, "invalid_event")
    assert [issue["path"] for issue in refused.json["error"]["issues"]] == [path]
    assert path in refused.message


@pytest.mark.parametrize("timeout", ["abc", "-1", "nan", "inf"])
def test_a_wrong_timeout_is_422_and_named(harness, timeout):
    refused = harness.wait(new_id("apr"), timeout)
    assert refused.json["error"]["issues"][0]["path"] == "timeout"


def test_unknown_fields_are_listed_and_nulls_are_absent(harness):
    fields = {"colour": "red", "preview": {"body": "", "font": 1}, "judgement": {}, "risk": None}
    assert harness.post("/events", ask(**fields))["ignored"] == [
        "colour",
        "preview.font",
        "judgement",
    ]


def test_a_2_mb_write_is_whole_on_its_card_and_small_in_lists(chips):
    harness, content = chips.owner.register(), "line\n" * 400_000
    asked = harness.ask(action={"kind": "Write", "input": {"file_path": "a", "content": content}})
    assert len(asked.content) < 4000
    card = chips.owner.get(f"/approvals/{asked['approval_id']}")
    assert card["action"]["input"]["content"] == content
    listed, logged = harness.get("/approvals"), harness.get("/events", brief="true")
    assert listed["approvals"][0]["truncated"] is logged["events"][-1]["truncated"] is True
    assert len(listed.content) + len(logged.content) < 12_000


@pytest.mark.parametrize("framing", ["Content-Length: 100000000", "Transfer-Encoding: chunked"])
def test_100_mb_is_refused_long_before_it_has_arrived(chips, harness, framing):
    head = f"POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {harness.token}\r\n"
    with socket.create_connection(("127.0.0.1", chips.port), timeout=30) as connection:
        connection.sendall(f"{head}{framing}\r\n\r\n".encode())
        if "chunked" in framing:
            with suppress(OSError):
                connection.sendall(b"%x\r\n" % 100_000_000 + b" " * (MAX_BODY_BYTES + 1))
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_sends_all_of_an_oversized_body_still_reads_the_refusal(harness):
    body = b" " * (MAX_BODY_BYTES * 2)
    assert harness.request("POST", "/v1/events", body).refusal == (413, "too_large")


def test_a_client_that_sends_a_large_body_with_no_credential_still_reads_the_refusal(chips):
    body = b" " * (MAX_BODY_BYTES // 2)
    assert chips.nobody.request("POST", "/v1/events", body).refusal == (401, "unauthorized")


@pytest.mark.parametrize(("depth", "status"), [(98, 201), (99, 413), (100_000, 413)])
def test_nesting_stops_at_100(harness, depth, status):
    body = dumps(ask()).replace('"deploy"', f'"deploy","input":{"[" * depth}{"]" * depth}')
    assert harness.request("POST", "/v1/events", body.encode()).status == status


def test_values_are_limited_but_commas_in_text_are_not(chips):
    harness = chips.owner.register()
    many, text = [0] * (MAX_VALUES + 1), '"a",[{' * MAX_VALUES
    assert harness.ask(action={"kind": "save", "input": many}).refusal == (413, "too_large")
    assert harness.ask(action={"kind": "save", "input": text}).status == 201


def test_fifty_copies_of_one_write_make_one_event(chips):
    harness, event = chips.owner.register(), ask()
    answers = [
        f.result() for f in [in_background(harness.post, "/events", event) for _ in range(50)]
    ]
    assert sorted(answer.status for answer in answers) == [200] * 49 + [201]
    assert len({(answer["seq"], answer["event_id"]) for answer in answers}) == 1
    assert len(harness.events(type="approval.request")) == 1


@pytest.mark.parametrize(
    ("method", "target", "status"), [("GET", "/v1/no", 404), ("PUT", "/v1/events", 405)]
)
def test_the_frameworks_own_refusals_come_in_the_envelope(harness, method, target, status):
    refused = harness.request(method, target)
    assert refused.status == status
    assert refused.json["error"]["request_id"] == refused.headers["X-Request-Id"]


def test_a_connection_left_idle_after_a_request_is_closed(database_url, tmp_path, monkeypatch):
    monkeypatch.setattr("chips.server.http.IDLE_SECONDS", 0.2)
    with (
        ThreadServer(database_url, tmp_path) as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection,
    ):
        connection.sendall(b"GET /v1/health HTTP/1.1\r\nHost: x\r\n\r\n")
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 200")


def test_a_reader_that_stops_reading_is_dropped(database_url, tmp_path, monkeypatch):
    monkeypatch.setattr("chips.server.http.STALLED_SECONDS", 0.3)
    with ThreadServer(database_url, tmp_path) as server, socket.socket() as connection:
        harness = server.owner.register()
        harness.ask(action={"kind": "save", "input": "x" * 8_000_000})
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.connect(("127.0.0.1", server.port))
        head = f"GET /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {harness.token}\r\n"
        connection.sendall(f"{head}\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
        reader = connection.getsockname()
        until(lambda: all(each.raddr != reader for each in psutil.Process().net_connections()))


def test_a_body_that_never_ends_is_408(chips, harness, monkeypatch):
    monkeypatch.setattr("chips.api.exchange.BODY_SECONDS", 0.05)
    head = f"POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {harness.token}\r\n"
    with socket.create_connection(("127.0.0.1", chips.port), timeout=20) as connection:
        connection.sendall(f"{head}Content-Length: 10\r\n\r\n{{".encode())
        assert connection.recv(12) == b"HTTP/1.1 408"

"""Pairing codes, and what a device signs. Wrong codes go to a server of the test's own."""

import base64
import re

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.core.ids import new_code
from tests.protocol.team import issue_paths
from tests.support.callers import Person, in_background, public_half
from tests.support.servers import ThreadServer

UNAUTHORIZED = (401, "unauthorized")


def pair(server, code, public_key=None):
    public_key = public_key or public_half(Ed25519PrivateKey.generate())
    return server.nobody.post("/pair", {"code": code, "name": "Phone", "public_key": public_key})


def test_a_code_pairs_a_device_for_the_person_who_made_it_however_it_is_typed(chips, team):
    made = team.guest.post("/pairing-codes")
    assert re.fullmatch(r"\w{4}-\w{4}-\w{4}", made["code"])
    assert made["url"] == f"{chips.url}/#pair={made['code']}"
    typed = f" {made['code'].lower().replace('-', ' ').replace('0', 'o')}\n"
    me = Person.pair(chips, typed).get("/me")
    assert (me["participant_id"], me["role"]) == (team.guest.id, "guest")
    assert {each["participant_id"] for each in team.guest.get("/devices")["devices"]} == {
        team.guest.id
    }


def test_a_code_works_once_for_fifteen_minutes(fresh):
    raced, early, late = (fresh.owner.post("/pairing-codes")["code"] for _ in range(3))
    racing = [in_background(pair, fresh, raced) for _ in range(5)]
    assert sorted(future.result().status for future in racing) == [201, 401, 401, 401, 401]
    fresh.clock_ahead = 14 * 60
    assert pair(fresh, early).status == 201
    fresh.clock_ahead = 15 * 60
    assert "expired" in pair(fresh, late).message


def test_a_code_dies_with_the_device_that_made_it_and_with_its_person(fresh):
    lost = fresh.owner.another_device()
    code, invitation = (
        lost.post("/pairing-codes")["code"],
        fresh.owner.post("/invites", {"name": "X"}),
    )
    fresh.owner.delete(f"/devices/{lost.device_id}")
    fresh.owner.delete(f"/people/{invitation['participant_id']}")
    assert pair(fresh, code).refusal == pair(fresh, invitation["code"]).refusal == UNAUTHORIZED


def test_guesses_are_limited_even_when_they_come_together(fresh):
    code = fresh.owner.post("/pairing-codes")["code"]
    racing = [in_background(pair, fresh, new_code()) for _ in range(15)]
    assert sorted(future.result().status for future in racing) == [401] * 10 + [429] * 5
    refused = pair(fresh, code)
    assert (refused.refusal, refused.headers["Retry-After"]) == ((429, "rate_limited"), "60")
    fresh.clock_ahead = 60
    assert pair(fresh, code).status == 201


def test_a_bad_key_does_not_spend_the_code(chips, team):
    code = team.member.post("/pairing-codes")["code"]
    for key in ("not base64", base64.b64encode(b"short").decode()):
        assert issue_paths(pair(chips, code, key)) == ["public_key"]
    assert pair(chips, code).status == 201


def test_no_secret_is_stored(fresh):
    harness, code = fresh.owner.register(), fresh.owner.post("/pairing-codes")["code"]
    pair(fresh, code)
    assert re.fullmatch("chips_at_[0-9a-f]{64}", harness.token)
    tables = [
        name for (name,) in fresh.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ]
    stored = str([fresh.sql(f"SELECT t::text FROM {table} AS t") for table in tables])
    assert harness.id in stored
    for secret in (harness.token[9:], code, code.replace("-", "")):
        assert secret not in stored


SIGNED = {"method": "POST", "target": "/v1/pairing-codes", "key": "k", "body": b"{}"}


@pytest.mark.parametrize(
    "signed",
    [
        {"method": "PUT"},
        {"target": "/v1/invites"},
        {"target": "/v1/pairing-codes?a=1"},
        {"key": "other"},
        {"key": ""},
        {"body": b"{ }"},
    ],
)
def test_a_signature_covers_the_whole_request(team, signed):
    headers = team.member.credentials(**SIGNED | signed)
    assert team.nobody.request(**SIGNED, headers=headers).refusal == UNAUTHORIZED


def test_a_signature_is_one_devices_at_one_time(team):
    headers = team.member.credentials(**SIGNED)
    for changed in [
        {"X-Chips-Device": team.admin.device_id},
        {"X-Chips-Timestamp": str(int(headers["X-Chips-Timestamp"]) + 1)},
        {"X-Chips-Timestamp": "now"},
        {"X-Chips-Signature": ""},
    ]:
        assert team.nobody.request(**SIGNED, headers=headers | changed).refusal == UNAUTHORIZED
    assert team.nobody.request(**SIGNED, headers=headers).status == 201
    assert "code" not in team.nobody.request(**SIGNED, headers=headers).json


def test_a_signature_holds_for_five_minutes_either_way(fresh):
    headers = fresh.owner.credentials("GET", "/v1/me", "", b"")
    for fresh.clock_ahead, status in [(270, 200), (-270, 200), (330, 401), (-330, 401)]:
        assert fresh.nobody.request("GET", "/v1/me", headers=headers).status == status


def test_an_admins_code_opens_that_persons_account_and_says_so_to_everyone(fresh):
    admin, person = fresh.owner.invite("admin", "Lead"), fresh.owner.invite(name="Unlucky")
    made = admin.post("/people/unlucky/codes")
    seen = fresh.nobody.post("/pair/preview", {"code": made["code"]})
    assert [made["name"], seen["name"], seen["made_by_name"]] == ["Unlucky", "Unlucky", "Lead"]
    assert person.get("/pairing-codes")["codes"] == [seen.json]
    assert person.events(since=made["seq"] - 1)[0]["actor"]["id"] == admin.id

    phone = Person.pair(fresh, made["code"])
    devices = {each["id"]: each for each in person.get("/devices")["devices"]}
    assert (phone.id, devices[phone.device_id]["code_by"]) == (person.id, admin.id)
    assert person.get("/pairing-codes")["codes"] == []
    assert fresh.nobody.post("/pair/preview", {"code": made["code"]}).status == 401

    assert person.post(f"/people/{admin.id}/codes").status == 403
    assert admin.post(f"/people/{fresh.owner.id}/codes").status == 403
    kept = admin.post(f"/people/{person.id}/codes", key="k")["code"]
    assert admin.post(f"/people/{admin.id}/codes", key="k").status == 409
    fresh.owner.post(f"/people/{admin.id}/role", {"role": "member"})
    assert "withdrawn" in fresh.nobody.post("/pair/preview", {"code": kept}).message

    tries = [fresh.nobody.post("/pair/preview", {"code": "0000"}).status for _ in range(10)]
    assert tries[-1] == 429


def test_a_device_is_renamed_and_says_when_it_was_last_used_after_a_restart(fresh):
    person = fresh.owner.invite()
    rename = f"/devices/{person.device_id}/name"

    def listed():
        [device] = [
            d for d in fresh.owner.get("/devices")["devices"] if d["id"] == person.device_id
        ]
        return device

    assert listed()["last_used_at"] is None
    assert person.post(f"/devices/{fresh.owner.device_id}/name", {"name": "Mine"}).status == 403
    person.post(rename, {"name": " Old phone "})
    owner = fresh.owner
    with ThreadServer(fresh.database_url, fresh.home) as other:
        fresh.stop()
        fresh.owner = owner.on(other)
        assert (
            listed()["name"] == "Old phone" and listed()["last_used_at"] >= listed()["created_at"]
        )

"""The routes behind `chips connect` and `chips disconnect`."""

from tests.support.callers import Harness


def harness_from(server, answer):
    return Harness(server, answer["harness_id"], answer["token"], answer["space_id"])


def test_a_name_finds_the_callers_own_harness_with_its_rules(chips):
    ana, ben = chips.owner.invite(name="Ana"), chips.owner.invite(name="Ben")
    first = harness_from(chips, ana.post("/connections", {"name": "Deploy", "first_level": 2}))
    rule = {"match": "web.*", "decision": "deny"}
    assert ana.set_policy(first, 0, rule).status == 201
    again = harness_from(chips, ana.post("/connections", {"name": " deploy", "first_level": 2}))
    assert again.id == first.id and again.token != first.token
    assert first.get(f"/harnesses/{first.id}")["policy"] == {"autonomy": 0, "rules": [rule]}
    strangers = ben.post("/connections", {"name": "Deploy", "harness_id": first.id})
    assert strangers["harness_id"] != first.id


def test_a_token_is_withheld_only_from_the_harness_that_has_one(chips):
    person = chips.owner.invite()
    harness = person.register()
    asked = {"name": "Other", "harness_id": harness.id, "has_token": True, "level": 2}
    assert person.post("/connections", asked)["token"] is None
    assert harness.get(f"/harnesses/{harness.id}")["policy"]["autonomy"] == 2
    person.delete(f"/harnesses/{harness.id}")
    assert harness_from(chips, person.post("/connections", asked)).id != harness.id


def test_a_code_buys_one_harness_and_no_device(chips):
    person = chips.owner.invite(name="Carmen")
    body = {"name": "Agent", "code": person.post("/pairing-codes")["code"]}
    assert chips.nobody.post("/connect", body | {"space": "No such"}).status == 404
    assert person.get("/harnesses")["harnesses"] == []
    answer = chips.nobody.post("/connect", body)
    assert answer["person_name"] == "Carmen"
    assert harness_from(chips, answer).get("/me").status == 200
    assert [device["id"] for device in person.get("/devices")["devices"]] == [person.device_id]
    assert chips.nobody.post("/connect", body).status == 401


def test_a_member_connects_to_a_space_that_they_are_in(chips):
    member, space_id = chips.owner.invite(), chips.owner.register("Payments").space_id
    body = {"name": "Agent", "space": "payments"}
    assert member.post("/connections", body).status == 404
    earlier = member.register("Agent")
    chips.owner.add(member, space_id)
    for name in ("Agent", "New agent"):
        harness = harness_from(chips, member.post("/connections", body | {"name": name}))
        assert (harness.id == earlier.id, harness.space_id) == (name == "Agent", space_id)
        assert harness.start_run()


def test_the_last_token_to_disconnect_closes_the_cards(chips):
    person = chips.owner.invite()
    one, other = (harness_from(chips, person.post("/connections", {"name": "A"})) for _ in "12")
    card = f"/approvals/{one.ask(one.start_run())['approval_id']}"
    assert one.post("/disconnect").status == 200
    assert (one.get("/me").status, other.get(card)["resolution"]) == (401, None)
    other.post("/disconnect")
    assert person.get(card)["resolution"] == "denied"
    assert person.get(f"/harnesses/{one.id}")["tokens"] == []
    assert chips.owner.verify()["ok"]

"""Roles, removing people and harnesses, and revoking their credentials."""

from chips.live.fanout import EVERYTHING
from tests.protocol.team import new_space, question
from tests.support.callers import Harness, in_background


def park(chips, caller, asked):
    """A wait and a long poll, both parked."""
    head = caller.get("/me")["head_seq"]
    parked = [
        in_background(caller.get, f"/approvals/{asked['approval_id']}/wait"),
        in_background(caller.get, "/events", since=head, timeout=30),
    ]
    chips.until_parked(1)
    chips.until_parked(1, EVERYTHING)
    return parked


def assert_shut_out(caller, parked):
    answers = [*(future.result() for future in parked), caller.get("/me")]
    assert [answer.refusal for answer in answers] == [(401, "unauthorized")] * 3


def test_rotating_a_token_ends_the_old_ones_waits_and_keeps_the_harness(chips, team, harness):
    tokens, asked = f"/harnesses/{harness.id}/tokens", harness.ask(idempotency_key="k")
    [old] = team.keeper.get(tokens)["tokens"]
    new = team.keeper.post(tokens)
    parked = park(chips, harness, asked)
    team.keeper.delete(f"{tokens}/{old['id']}")
    assert_shut_out(harness, parked)
    assert harness.ask(idempotency_key="k").status == 401
    assert [token["id"] for token in team.keeper.get(tokens)["tokens"]] == [new["token_id"]]
    rotated = Harness(chips, harness.id, new["token"], harness.space_id)
    assert rotated.ask(idempotency_key="k")["approval_id"] == asked["approval_id"]


def test_a_token_is_revoked_only_through_its_own_harness(team, harness):
    [token] = team.keeper.get(f"/harnesses/{harness.id}/tokens")["tokens"]
    assert team.outsider.delete(f"/harnesses/{team.stranger.id}/tokens/{token['id']}").status == 404
    assert harness.get("/me").status == 200


def test_revoking_a_device_ends_its_waits_and_leaves_the_persons_others(chips, team, harness):
    phone, asked = team.keeper.another_device(), harness.ask()
    parked = park(chips, phone, asked)
    team.keeper.delete(f"/devices/{phone.device_id}")
    assert_shut_out(phone, parked)
    assert phone.device_id not in [each["id"] for each in team.keeper.get("/devices")["devices"]]
    assert team.keeper.decide(asked["approval_id"]).status == 201


def test_removing_a_person_takes_their_devices_and_harnesses_and_passes_on_their_spaces(
    chips, team
):
    leaver = team.admin.invite()
    harness = leaver.register()
    leaver.add(team.member, harness.space_id)
    asked = harness.ask(harness.start_run())
    parked = park(chips, leaver, asked)
    assert team.admin.delete(f"/people/{leaver.id}").status == 200

    assert_shut_out(leaver, parked)
    assert harness.get("/me").status == 401
    assert team.member.get(f"/approvals/{asked['approval_id']}")["resolution"] == "denied"
    team.member.add(team.guest, harness.space_id)
    listed = {each["id"] for each in team.admin.get("/participants")["participants"]}
    assert listed.isdisjoint({leaver.id, harness.id})
    rejoin = {"space_id": harness.space_id, "participant_id": leaver.id}
    assert team.member.send("membership.added", **rejoin).status == 404


def test_retiring_a_harness_leaves_nothing_of_it_open(chips, team, harness):
    finished, running = harness.start_run(), harness.start_run()
    harness.send("run.completed", run_id=finished, summary="Done")
    question(harness)
    parked = park(chips, harness, harness.ask(running))
    team.keeper.delete(f"/harnesses/{harness.id}")
    waited, polled = (future.result() for future in parked)
    assert (waited["resolution"], waited["reason"]) == ("denied", "The harness was removed.")
    assert (polled.status, harness.get("/me").status) == (401, 401)
    for kind in ("approvals", "questions"):
        assert team.keeper.get(f"/{kind}", harness_id=harness.id, state="pending")[kind] == []
    runs = team.keeper.get("/runs", harness_id=harness.id)["runs"]
    assert [run["state"] for run in runs] == ["cancelled", "done"]


def test_a_new_role_holds_from_the_next_request(team):
    person = team.admin.invite()
    space_id = new_space(person)

    def powers(role):
        team.admin.post(f"/people/{person.id}/role", {"role": role})
        seat = {"space_id": space_id, "participant_id": team.member.id}
        return [
            person.post("/invites", {"name": "Newcomer"}).status,
            person.post("/harnesses", {"name": "Builder"}).status,
            person.send("membership.added", **seat).status,
        ]

    assert powers("admin") == [201, 201, 201]
    assert powers("member") == [403, 201, 201]
    assert powers("guest") == [403, 403, 403]


def test_the_workspace_keeps_its_one_owner(chips, team):
    assert team.admin.delete(f"/people/{chips.owner.id}").status == 403
    assert team.admin.post(f"/people/{chips.owner.id}/role", {"role": "guest"}).status == 403
    assert team.admin.post(f"/people/{team.admin.id}/role", {"role": "owner"}).status == 422
    assert chips.owner.post("/invites", {"name": "Rival", "role": "owner"}).status == 422


def test_guests_and_harnesses_see_only_those_who_share_a_space_with_them(team):
    for caller in (team.guest, team.harness):
        listed = {each["id"] for each in caller.get("/participants")["participants"]}
        assert {team.keeper.id, team.harness.id} <= listed
        assert listed.isdisjoint({team.outsider.id, team.stranger.id})


def test_a_change_with_no_space_is_read_by_its_subject_its_owner_and_admins(team, harness):
    def readers(change):
        everyone = {"harness": harness} | {
            name: getattr(team, name)
            for name in ("neighbour", "keeper", "member", "guest", "admin")
        }
        since = change["seq"] - 1
        return {name for name, reader in everyone.items() if reader.events(since=since)}

    assert readers(team.admin.post(f"/harnesses/{harness.id}/tokens")) == {
        "harness",
        "keeper",
        "admin",
    }
    assert readers(team.keeper.set_policy(harness, 2)) == {"harness", "keeper", "admin"}
    assert readers(team.member.post("/pairing-codes")) == {"member", "admin"}
    assert readers(team.admin.post("/prices", {"model": "m1", "input": 1, "output": 1})) == {
        "admin"
    }


def test_a_harness_learns_that_its_owner_is_away(team):
    person = team.admin.invite()
    harness = person.register()
    person.send("presence.updated", away=True)
    assert (harness.get("/me")["away"], team.harness.get("/me")["away"]) == (True, False)

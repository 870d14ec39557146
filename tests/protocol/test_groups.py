"""Groups, people by name, and names that are told apart."""

from tests.protocol.team import new_space


def label_of(reader, listing, its_id):
    [found] = [each for each in reader.get(f"/{listing}")[listing] if its_id in each.values()]
    return found["label"]


def group(reader, name):
    return next((g["members"] for g in reader.get("/groups")["groups"] if g["name"] == name), None)


def test_only_admins_change_groups_and_a_removed_person_leaves_them(team):
    leaver = team.admin.invite(name="Short stay")
    change = {"name": "DBA", "add": [team.member.id, "short  STAY"]}
    assert team.keeper.post("/groups", change).status == 403
    assert [team.admin.post("/groups", change, key="g").status for _ in range(2)] == [201, 200]
    assert team.admin.post("/groups", {"name": "dba", "remove": [leaver.id]}, key="g").status == 409
    assert group(team.keeper, "dba") == [team.member.id, leaver.id]
    assert team.admin.delete("/people/Short%20stay").status == 200
    assert group(team.keeper, "dba") == [team.member.id]
    assert (team.keeper.delete("/groups/dba").status, team.guest.get("/groups").status) == (
        403,
        403,
    )
    assert (team.admin.delete("/groups/dba").status, group(team.keeper, "dba")) == (200, None)


def test_an_ask_names_a_group_or_a_person_but_brings_nobody_in(team, harness):
    team.admin.post("/groups", {"name": "oncall", "add": [team.member.id, team.outsider.id]})
    for names in (["group:oncall"], ["member"]):
        assert harness.ask(approvers=names)["approvers"] == [team.member.id]


def test_someone_who_leaves_a_group_no_longer_answers_for_it(team, harness):
    team.admin.post("/groups", {"name": "release", "add": [team.member.id, team.guest.id]})
    asked = harness.ask(approvers=["group:release"])["approval_id"]
    team.admin.post("/groups", {"name": "release", "remove": [team.member.id]})
    assert (team.member.decide(asked).status, team.guest.decide(asked).status) == (403, 201)


def test_a_name_that_two_people_have_means_neither_and_their_labels_mean_one(team):
    first, second = team.admin.invite(name="Twin"), team.admin.invite(name="twin")
    space_id, label = new_space(team.keeper), label_of(team.keeper, "participants", second.id)
    refused = team.keeper.send("membership.added", space_id=space_id, participant_id="Twin")
    assert refused.status == 422 and label in refused.message
    seat = {"space_id": space_id, "participant_id": label, "idempotency_key": "twin"}
    assert [team.keeper.send("membership.added", **seat).status for _ in range(2)] == [201, 200]
    assert [len(each.get("/spaces")["spaces"]) for each in (first, second)] == [0, 1]


def test_equal_names_of_harnesses_and_spaces_are_told_apart(team):
    owners = [team.admin.invite(name=name) for name in ("Left", "Right")]
    left, right, again = (each.register("Twin agent") for each in (*owners, owners[1]))
    labels = [label_of(team.admin, "harnesses", each.id) for each in (left, right, again)]
    assert labels == ["Twin agent (Left)", *(f"Twin agent ({h.id[-6:]})" for h in (right, again))]

    def door(harness):
        return harness.post(f"/harnesses/{harness.id}/spaces", {"key": "shop"})["space_id"]

    shops = [door(left), door(owners[0].register("Other agent"))]
    assert [label_of(owners[0], "spaces", each) for each in shops] == [
        "shop (Twin agent)",
        "shop (Other agent)",
    ]

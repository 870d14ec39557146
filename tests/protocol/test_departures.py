"""When a person or a harness goes, or loses a role, nothing is stranded and nothing is kept."""

from threading import Event

import pytest
import trio

from chips.core.admission import harnesses
from chips.core.admission.prepared import Prepared
from chips.core.events.runs import RunStarted
from chips.core.ids import new_id
from chips.core.log import Actor
from chips.core.submit import submit
from tests.protocol.team import new_space, question, use
from tests.support.callers import in_background
from tests.support.servers import ThreadServer, until


def members(person, space_id):
    [space] = [each for each in person.get("/spaces")["spaces"] if each["space_id"] == space_id]
    return space["members"]


def take_out(owner, member, space_id):
    removed = owner.send("membership.removed", space_id=space_id, participant_id=member.id)
    assert removed.status == 201


def a_run_of(harness):
    return {"run_id": new_id("run"), "space_id": harness.space_id, "goal": "Race"}


def still_open(person, harness):
    of = {"harness_id": harness.id}
    runs = [run for run in person.get("/runs", **of)["runs"] if run["state"] != "cancelled"]
    return runs + person.get("/approvals", state="pending", **of)["approvals"]


@pytest.mark.parametrize("how", ["removed", "taken out"])
def test_an_ask_handed_to_someone_who_goes_is_not_stranded(team, how):
    harness, leaver = team.keeper.register(), team.admin.invite()
    team.keeper.add(leaver, harness.space_id)
    asked = harness.ask()["approval_id"]
    assert team.keeper.send("approval.routed", approval_id=asked, to=leaver.id).status == 201
    meant_for_them = harness.ask(approvers=[leaver.id])["approval_id"]
    if how == "removed":
        team.admin.delete(f"/people/{leaver.id}")
    else:
        take_out(team.keeper, leaver, harness.space_id)
    handed = harness.wait(asked, 0)
    assert handed["resolution"] == "denied" or handed["approvers"] == [team.keeper.id]
    assert harness.wait(meant_for_them, 0)["resolution"] == "denied"


def test_someone_taken_out_of_a_space_does_not_read_it_with_their_harness(team):
    space_id = new_space(team.keeper, team.member)
    theirs = team.member.register(space_id=space_id)
    theirs.ask(theirs.start_run())
    take_out(team.keeper, team.member, space_id)
    assert theirs.get("/events", space_id=space_id).status == 404
    assert members(team.keeper, space_id) == {team.keeper.id: "owner"}
    assert still_open(team.keeper, theirs) == []


def test_a_harness_never_joins_a_space_without_its_owner_being_listed(team):
    theirs = team.member.register()
    assert members(team.keeper, new_space(team.keeper, theirs))[team.member.id] == "guest"


def test_a_harness_taken_out_leaves_no_card_there_and_keeps_its_others(team, harness):
    space_id = new_space(team.keeper, harness)
    there = harness.ask(harness.start_run(space_id=space_id))["approval_id"]
    question(harness, space_id=space_id)
    elsewhere = harness.ask(harness.start_run())["approval_id"]
    take_out(team.keeper, harness, space_id)
    assert team.keeper.get(f"/approvals/{there}")["resolution"] == "denied"
    assert team.keeper.get("/questions", space_id=space_id, state="pending")["questions"] == []
    assert harness.wait(elsewhere, 0)["resolution"] is None


def test_a_member_made_a_guest_loses_their_harnesses_and_their_spaces_find_an_owner(team):
    person = team.admin.invite()
    harness, shared = person.register(), new_space(person, team.guest, team.member)
    harness.ask(harness.start_run())
    team.admin.post(f"/people/{person.id}/role", {"role": "guest"})
    assert (harness.get("/me").status, still_open(person, harness)) == (401, [])
    assert members(person, shared)[team.member.id] == "owner"
    assert members(person, harness.space_id)[team.admin.id] == "owner"


def test_a_teammate_sees_no_totals_from_spaces_that_they_are_not_in(team, harness):
    use(harness, space_id=new_space(team.keeper, harness), usd=7)
    assert team.keeper.get(f"/harnesses/{harness.id}")["month_usd"] == 7
    seen = team.member.get(f"/harnesses/{harness.id}")
    assert (seen["month_usd"], seen["open_asks"]) == (None, None)
    assert harness.id not in [row["harness_id"] for row in team.member.get("/spend")["spend"]]


def test_those_who_are_gone_can_still_be_named_by_those_who_knew_them(team):
    person = team.keeper.add(team.admin.invite(name="Intern"), team.space_id)
    harness = person.register("Interns agent", space_id=team.space_id)
    team.admin.delete(f"/people/{person.id}")
    known = {
        each["id"]: each for each in team.guest.get("/participants", gone="true")["participants"]
    }
    assert [known[each.id]["label"] for each in (person, harness)] == [
        "Intern (removed)",
        "Interns agent (retired)",
    ]
    assert team.guest.get(f"/harnesses/{harness.id}")["removed"]
    assert team.outsider.get(f"/harnesses/{harness.id}").status == 404


def test_a_trial_harness_leaves_no_space_behind_unless_the_space_was_there_before(team):
    spaces = team.keeper.get("/spaces")["spaces"]
    for place in ({}, {"space_id": team.space_id}):
        team.keeper.delete(f"/harnesses/{team.keeper.register(trial=True, **place).id}")
    assert len(team.keeper.get("/spaces")["spaces"]) == len(spaces)


@pytest.mark.parametrize("going", ["harness", "person"])
def test_work_that_races_with_a_removal_on_another_node_is_closed(chips, team, tmp_path, going):
    def flood(harness, landed):
        while (run := harness.send("run.started", **a_run_of(harness))).status == 201:
            harness.ask(run["run_id"])
            landed.set()

    with ThreadServer(chips.database_url, tmp_path) as other:
        for _ in range(3):
            person, landed = team.admin.invite(), Event()
            harness = person.register()
            person.add(team.member, harness.space_id)
            floods = [in_background(flood, harness.on(node), landed) for node in (chips, other) * 2]
            until(landed.is_set)
            path = f"/harnesses/{harness.id}" if going == "harness" else f"/people/{person.id}"
            assert team.admin.delete(path).status == 200
            for each in floods:
                each.result()
            assert still_open(team.member, harness) == []


def test_a_run_begun_in_the_same_group_as_a_retirement_is_stopped(chips, team, harness):
    def both(draft):
        started = RunStarted(idempotency_key="k", **a_run_of(harness))
        submit(draft, Actor("harness", harness.id), started, Prepared())
        harnesses.retire(draft, Actor("person", team.keeper.id), harness.id)

    trio.from_thread.run(
        chips.node.appender.do, both, trio_token=chips.inside(trio.lowlevel.current_trio_token)
    )
    [run] = team.keeper.get("/runs", harness_id=harness.id)["runs"]
    assert run["state"] == "cancelled"

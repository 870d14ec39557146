"""What admins set, for every harness or for one, and that members can only tighten it."""

import pytest

from tests.protocol.team import Team, new_space, shell_rule, use
from tests.support.servers import ThreadServer

DEPLOY = shell_rule("ask", "make deploy", approvers=["role:admin"])


@pytest.fixture(scope="module")
def office(postgres, tmp_path_factory):
    with ThreadServer(postgres.new_database(), tmp_path_factory.mktemp("home")) as server:
        yield Team(server)


@pytest.fixture
def team(office):
    assert apply(office.admin, "highest_level = 3").status == 200
    return office


@pytest.fixture
def harness(team):
    """A new harness of the keeper's, in a space that no admin is in."""
    return team.keeper.register()


def set_workspace(person, *rules, highest_level=3, **fields):
    policy = {"highest_level": highest_level, "rules": rules, **fields}
    return person.post("/workspace/policy", {"policy": policy})


def apply(person, text, **options):
    return person.post("/policy/file/apply", {"text": text}, **options)


def profile(person, harness):
    return person.get(f"/harnesses/{harness.id}").json


def test_the_workspaces_rules_hold_for_harnesses_present_and_future(team, harness):
    assert set_workspace(team.keeper, shell_rule("deny", "npm publish")).status == 403
    set_workspace(team.admin, shell_rule("deny", "npm publish"), shell_rule("allow", "npm test"))
    for each in (harness, team.outsider.register()):
        assert each.ask(command="npm publish")["resolution"] == "denied"
        assert each.ask(command="npm test")["resolution"] == "approved"
    team.keeper.set_policy(harness, 3, shell_rule("allow", "npm publish"), shell_rule("ask", "npm"))
    assert harness.ask(command="npm publish")["resolution"] == "denied"
    assert harness.ask(command="npm test")["resolution"] is None


def test_nobody_goes_above_the_highest_level(team, harness):
    team.keeper.set_policy(harness, 3)
    set_workspace(team.admin, highest_level=1)
    assert harness.ask(command="touch notes")["resolution"] is None
    assert profile(team.keeper, harness)["notes"]["level"] == 1
    assert team.keeper.set_policy(harness, 3, shell_rule("deny", "rm")).status == 201
    assert team.keeper.set_policy(harness, 1).status == 201
    for place in ({}, {"space_id": harness.space_id}):
        assert team.keeper.set_policy(harness, 2, **place).status == 403
    assert team.keeper.post("/harnesses", {"name": "Loose", "level": 2}).status == 403


def test_a_members_allow_rule_does_not_rebuild_a_higher_level(team, harness):
    set_workspace(team.admin, highest_level=2)
    team.keeper.set_policy(harness, 1, shell_rule("allow", "git push", "npm test"))
    assert harness.ask(command="npm test")["resolution"] == "approved"
    assert harness.ask(command="git push")["resolution"] is None


def test_a_spaces_rules_hold_for_every_harness_there_and_are_shown_to_its_members(team, harness):
    space_id = new_space(team.admin, team.keeper, harness)
    local = {"space_id": space_id, "highest_level": 3, "rules": [shell_rule("deny", "ls")]}
    set_workspace(team.admin, spaces=[local])
    assert harness.ask(command="ls", space_id=space_id)["resolution"] == "denied"
    assert harness.ask(command="ls")["resolution"] == "approved"
    assert list(team.keeper.get("/workspace/policy")["space_rule_words"]) == [space_id]
    assert "spaces" not in team.outsider.get("/workspace/policy")["policy"]


def test_the_workspaces_budget_is_the_most_that_any_harness_has(team, harness):
    team.keeper.set_policy(harness, 1, budget_usd=50)
    set_workspace(team.admin, budget_usd=10)
    assert team.keeper.set_policy(harness, 1, budget_usd=11).status == 403
    team.keeper.send("budget.cleared", harness_id=harness.id)
    use(harness, usd=10)
    assert harness.ask(command="ls")["basis"] == "budget"
    assert [each["percent"] for each in harness.events(type="budget.warning")] == [80, 100]


def test_a_change_never_undoes_one_made_since_it_was_read(team):
    read = team.admin.get("/workspace/policy")["policy"]
    set_workspace(team.admin, DEPLOY)
    late = team.admin.post("/workspace/policy", {"policy": read, "replaces": read})
    assert late.json["error"]["stale"]


def test_rules_give_people_by_name_and_keep_them_by_id(team):
    by_name = {"policy": {"highest_level": 3, "rules": [DEPLOY | {"approvers": [" member"]}]}}
    statuses = [team.admin.post("/workspace/policy", by_name, key="k").status for _ in range(2)]
    shown = team.keeper.get("/workspace/policy")
    assert (statuses, shown["policy"]["rules"][0]["approvers"]) == ([201, 200], [team.member.id])
    assert shown["rule_words"][0].endswith("answered by Member")
    for unknown in ("Nobody", "group:nobody", "role:admins"):
        assert set_workspace(team.admin, DEPLOY | {"approvers": [unknown]}).status == 422


@pytest.mark.parametrize("name", ["Owner", "OWNER", "role:owner"])
def test_a_rule_for_the_workspaces_owner_is_not_for_the_requester(team, harness, name):
    owner_id = harness.server.owner.id
    set_workspace(team.admin, DEPLOY | {"approvers": [name]})
    assert harness.ask(command="make deploy")["approvers"] == [owner_id]
    assert harness.ask(approvers=["Owner"])["approvers"] == [owner_id]
    assert harness.ask(approvers=[" owner"])["approvers"] == [team.keeper.id]


def test_a_keyword_in_capitals_is_the_keyword_if_nobody_is_called_that(team):
    set_workspace(team.admin, DEPLOY | {"approvers": ["Any"]})
    assert team.admin.get("/workspace/policy")["policy"]["rules"][0]["approvers"] == ["any"]


def test_a_member_cannot_remove_or_alter_an_admins_rule(team, harness):
    own = shell_rule("deny", "rm")
    team.keeper.set_policy(harness, 1, own)
    team.admin.set_policy(harness, 1, own, DEPLOY)
    notes = profile(team.keeper, harness)["notes"]["rules"]
    assert [(each["by_admin"], each["removable"]) for each in notes] == [
        (False, True),
        (True, False),
    ]
    for rules in ([own], [own, DEPLOY | {"approvers": ["owner"]}]):
        assert team.keeper.set_policy(harness, 1, *rules).refusal == (403, "forbidden")
    assert team.keeper.set_policy(harness, 2, DEPLOY).status == 201
    assert team.admin.set_policy(harness, 2).status == 201


def test_an_admins_rule_brings_in_its_approvers_and_never_falls_to_the_requester(team, harness):
    team.admin.set_policy(harness, 1, DEPLOY)
    asked = harness.ask(command="make deploy")["approval_id"]
    assert team.keeper.decide(asked).status == 403
    [joined] = [
        event
        for event in team.keeper.events(space_id=harness.space_id, type="membership.added")
        if event["participant_id"] == team.admin.id
    ]
    assert (joined["role"], joined["actor"]["kind"]) == ("guest", "system")
    assert team.admin.decide(asked).status == 201


def test_a_member_cannot_turn_out_an_approver_while_the_ask_is_open(team, harness):
    team.admin.set_policy(harness, 1, DEPLOY)
    asked = harness.ask(command="make deploy")["approval_id"]
    seat = {"space_id": harness.space_id, "participant_id": team.admin.id}
    assert team.keeper.send("membership.removed", **seat).refusal == (403, "forbidden")
    assert team.admin.decide(asked, "denied").status == 201
    assert team.keeper.send("membership.removed", **seat).status == 201


def test_a_level_or_budget_that_an_admin_set_can_only_be_lowered(team, harness):
    team.keeper.set_policy(harness, 3, space_id=harness.space_id)
    team.admin.set_policy(harness, 1)
    team.admin.set_policy(harness, 1, budget_usd=20)
    assert harness.ask(command="touch notes")["resolution"] is None
    elsewhere = new_space(team.keeper, harness)
    refused = [
        team.keeper.set_policy(harness, 2),
        team.keeper.set_policy(harness, 2, space_id=elsewhere),
        team.keeper.set_policy(harness, 1, budget_usd=21),
        team.keeper.send("budget.cleared", harness_id=harness.id),
    ]
    assert [each.status for each in refused] == [403] * 4
    assert team.keeper.set_policy(harness, 0, budget_usd=5).status == 201
    assert team.keeper.set_policy(harness, 1, budget_usd=20).status == 201


def test_a_member_cannot_clear_a_spaces_policy_that_an_admin_set(team, harness):
    team.keeper.add(team.admin, harness.space_id)
    there = {"space_id": harness.space_id}
    team.admin.set_policy(harness, 1, DEPLOY, **there)
    assert team.keeper.send("policy.cleared", harness_id=harness.id, **there).status == 403
    assert team.admin.send("policy.cleared", harness_id=harness.id, **there).status == 201
    team.keeper.set_policy(harness, 2, **there)
    assert team.keeper.send("policy.cleared", harness_id=harness.id, **there).status == 201


def file_for(harness, space="Releases"):
    return f"""
        highest_level = 2
        [groups]
        sre = ["Member", "Outsider"]
        [[rules]]
        decision = "ask"
        starts_with = "make deploy"
        approvers = ["group:sre", "Admin"]
        [[spaces]]
        title = "{space}"
        highest_level = 1
        [[harnesses]]
        name = "{harness.id}"
        level = 2
        budget_usd = 12.5
        rules = [{{decision = "deny", starts_with = "rm"}}]
        spaces = [{{title = "{space}", level = 0}}]
    """


def test_a_file_is_applied_once_and_exported_as_it_stands(team, harness):
    new_space(team.admin, title="Releases")
    text, head = file_for(harness), team.admin.get("/me")["head_seq"]
    planned = team.admin.post("/policy/file/diff", {"text": text})["changes"]
    assert team.admin.get("/me")["head_seq"] == head
    assert {"sign": "+", "where": "group sre", "words": "Outsider"} in planned
    assert apply(team.admin, text)["changes"] == planned

    head, exported = team.admin.get("/me")["head_seq"], team.admin.get("/policy/file")["text"]
    assert 'approvers = ["group:sre", "Admin"]' in exported and 'title = "Releases"' in exported
    assert apply(team.admin, text)["changes"] == apply(team.admin, exported)["changes"] == []
    assert team.admin.get("/me")["head_seq"] == head
    assert team.keeper.set_policy(harness, 2).status == 403
    assert team.admin.verify()["ok"]


def test_a_file_with_one_mistake_changes_nothing(team, harness):
    new_space(team.admin, title="Staging")
    text, head = file_for(harness, "Staging"), team.admin.get("/me")["head_seq"]
    for old, new, line in [('"Admin"', '"Amdin"', 8), ("  level = 2", "  level = 3", 12)]:
        for verb in ("diff", "apply"):
            refused = team.admin.post(f"/policy/file/{verb}", {"text": text.replace(old, new)})
            assert refused.json["error"]["line"] == line
    failing = text + "[[examples]]\ncommand = 'ls'\nexpect = 'deny'"
    assert "expects deny" in apply(team.admin, failing).message
    assert team.admin.get("/me")["head_seq"] == head


def test_a_member_sees_what_a_file_would_change_and_applies_only_their_own_part(team, harness):
    set_workspace(team.admin, DEPLOY)
    assert len(team.keeper.post("/policy/file/diff", {"text": "highest_level = 3"})["changes"]) == 1
    assert apply(team.keeper, "highest_level = 3").refusal == (403, "forbidden")
    own = f'[[harnesses]]\nname = "{harness.id}"\nlevel = 0'
    assert len(apply(team.keeper, team.outsider.get("/policy/file")["text"] + own)["changes"]) == 1


def test_an_export_changes_nothing_and_never_makes_a_members_rule_an_admins(team, harness):
    set_workspace(team.admin, highest_level=2)
    push, there = shell_rule("allow", "git push"), {"space_id": harness.space_id}
    team.keeper.set_policy(harness, 1, push, budget_usd=5)
    team.keeper.set_policy(harness, 0, push, **there)
    team.admin.set_policy(harness, 1, push, DEPLOY)
    team.admin.post("/groups", {"name": "budget_usd", "add": ["Member"]})
    holes = [{"name": "a", "equals": {"b": None}}, {"name": "c", "equals": [None]}]
    odd = [{"match": "x", "decision": "deny", "when": when} for when in ({}, {"arguments": holes})]
    assert team.admin.set_policy(team.admin.register(), 2, *odd).status == 201
    text = team.admin.get("/policy/file", all="true")["text"]
    assert "git push" not in text and "make deploy" in text
    assert apply(team.admin, text)["changes"] == apply(harness.server.owner, text)["changes"] == []
    own = team.keeper.get("/policy/file", all="true")["text"]
    assert "git push" in own and apply(team.keeper, own)["changes"] == []


def test_a_file_sets_the_admins_part_of_a_members_harness_and_leaves_theirs(team, harness):
    team.keeper.add(team.admin, harness.space_id)
    own, rm = shell_rule("deny", "curl"), shell_rule("deny", "rm")
    team.keeper.set_policy(harness, 1, own, rm)
    bare = f'[[harnesses]]\nname = "{harness.id}"\n'
    text = f"""{bare}level = 1
        budget_usd = 9
        rules = {{decision = "deny", starts_with = "rm"}}
        spaces = {{title = "{harness.space_id}", level = 3}}"""
    assert len(apply(team.admin, text)["changes"]) == 4
    assert harness.ask(command="git push")["resolution"] == "approved"
    for level, *rules in [(1, own), (2, own, rm)]:
        assert team.keeper.set_policy(harness, level, *rules).status == 403
    assert team.keeper.set_policy(harness, 0, own, rm, DEPLOY, budget_usd=3).status == 201
    assert apply(team.admin, text)["changes"] == []

    assert apply(team.admin, bare)["changes"] and not apply(team.admin, bare)["changes"]
    left = profile(team.keeper, harness)
    assert (left["by_admins"], left["spaces"], left["budget_usd"]) == ({}, {}, 3)
    assert (left["policy"]["autonomy"], len(left["policy"]["rules"])) == (0, 2)
    for budget in ("budget_usd = 0", ""):
        assert len(apply(team.admin, bare + budget)["changes"]) == 1
    assert profile(team.keeper, harness)["budget_usd"] is None


def test_a_group_stays_while_an_admins_rule_on_a_harness_needs_it(team, harness):
    team.admin.post("/groups", {"name": "dba", "add": ["Member"]})
    team.admin.set_policy(harness, 1, DEPLOY | {"approvers": ["group:dba"]})
    assert "needs this group" in team.admin.delete("/groups/dba").message
    team.admin.set_policy(harness, 1)
    assert team.admin.delete("/groups/dba").status == 200


def test_a_secret_in_a_rule_is_masked_and_the_rule_still_holds(team, harness):
    command = "./deploy --token ghp_" + "a1B2" * 9
    text = f"[[rules]]\ndecision = 'deny'\ncommand = '{command}'"
    assert apply(team.admin, text)["changes"] and not apply(team.admin, text)["changes"]
    assert "a1B2a1B2" not in str(team.admin.events(last=5))
    assert harness.ask(command=command)["resolution"] == "denied"

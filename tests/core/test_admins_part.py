"""Logs from before admins' rules were protected say who set what, and are read that way."""

from datetime import UTC, datetime

from chips.core.actions import Policy, Rule
from chips.core.catalog import project
from chips.core.events import workspace
from chips.core.limits import policy_in_force
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.workspace import Harness, Space
from chips.core.state import State

ADMIN, MEMBER = Actor("person", "usr_admin"), Actor("person", "usr_member")
DEPLOY, PUBLISH, OWN = (Rule(match=kind, decision="deny") for kind in ("deploy", "publish", "own"))


def after(*sent):
    founding = [
        (SYSTEM, workspace.PersonAdded(participant_id=ADMIN.id, name="Lead", role="owner")),
        (ADMIN, workspace.PersonAdded(participant_id=MEMBER.id, name="Developer", role="member")),
        (ADMIN, workspace.SpaceCreated(space_id="spc", kind="group", owner_id=ADMIN.id)),
        (
            MEMBER,
            workspace.HarnessRegistered(
                harness_id="hrn", name="Agent", owner_id=MEMBER.id, level=2, home_space_id="spc"
            ),
        ),
    ]
    state = State(lambda key: None)
    for seq, (actor, event) in enumerate([*founding, *sent], 1):
        project(Entry(f"evt_{seq}", seq, datetime.now(UTC), actor, event), state)
    return state


def in_force(*sent):
    state = after(*sent)
    return policy_in_force(state, state.get(Harness, "hrn"), "spc")


def policy(level, *rules):
    return workspace.PolicyUpdated(harness_id="hrn", policy=Policy(autonomy=level, rules=rules))


def test_a_rule_belongs_to_whoever_added_it_though_others_sent_it_on():
    held = in_force(
        (MEMBER, policy(2, OWN)), (ADMIN, policy(1, OWN, DEPLOY)), (MEMBER, policy(0, DEPLOY, OWN))
    )
    assert (held.rules, held.workspace_rules, held.highest_level) == ((OWN,), (DEPLOY,), 1)


def test_what_a_member_undid_back_then_stays_undone():
    held = in_force((ADMIN, policy(1, DEPLOY, PUBLISH)), (MEMBER, policy(3, PUBLISH)))
    assert (held.level, held.rules, held.workspace_rules) == (3, (), (PUBLISH,))


def test_a_harness_whose_owner_was_taken_out_back_then_is_out_too():
    state = after(
        (ADMIN, workspace.MembershipAdded(space_id="spc", participant_id=MEMBER.id)),
        (ADMIN, workspace.MembershipAdded(space_id="spc", participant_id="hrn")),
        (ADMIN, workspace.MembershipRemoved(space_id="spc", participant_id=MEMBER.id)),
    )
    assert state.get(Space, "spc").members == {ADMIN.id: "owner"}

"""Making, changing and removing groups of people."""

from collections.abc import Iterable

from chips.core.access import live_harnesses, require_admin
from chips.core.admission.departures import review_asks
from chips.core.draft import Draft
from chips.core.events.workspace import GroupRemoved, GroupSet
from chips.core.limits import admins_rules, workspace_policy
from chips.core.log import Actor, Entry
from chips.core.names import people_labels, person_id_for, roster
from chips.core.policy import describe
from chips.core.refusals import InvalidEvent, NotFound


def members_of(draft: Draft, name: str) -> tuple[str, ...]:
    members = roster(draft).groups.get(name)
    if members is None:
        raise NotFound(f"There is no group “{name}”.")
    return members


def change(
    draft: Draft,
    sender: Actor,
    key: str | None,
    name: str,
    joining: Iterable[str],
    leaving: Iterable[str],
) -> Entry:
    """People are given by name or id. Adding to a group that does not exist makes it."""
    require_admin(draft, sender, "change groups")
    gone = [person_id_for(draft, each) for each in leaving]
    was = members_of(draft, name) if gone else roster(draft).groups.get(name, ())
    everyone = dict.fromkeys([*was, *(person_id_for(draft, each) for each in joining)])
    members = tuple(each for each in everyone if each not in gone)
    entry = draft.append(sender, GroupSet(idempotency_key=key, name=name, members=members))
    review_asks(draft, *gone)
    return entry


def remove(draft: Draft, sender: Actor, name: str) -> None:
    require_admin(draft, sender, "change groups")
    members, policy = members_of(draft, name), workspace_policy(draft)
    held = [("The workspace", each.rules) for each in policy.spaces]
    held.append(("The workspace", policy.rules))
    for harness in live_harnesses(draft):
        held += ((harness.name, admins_rules(harness, each)) for each in (None, *harness.spaces))
    for holder, rules in held:
        for rule in rules:
            if f"group:{name}" in (*(rule.approvers or ()), *(rule.escalate_to or ())):
                words = describe(rule, people_labels(draft))
                raise InvalidEvent(f"{holder}'s rule “{words}” needs this group.")
    draft.append(sender, GroupRemoved(name=name))
    review_asks(draft, *members)

"""Registering and retiring harnesses, and changing their tokens, policy and budget."""

from collections.abc import Sequence

from attrs import evolve, frozen

from chips.core.access import governed_harness, require_no_guest
from chips.core.actions import Level
from chips.core.admission import closing, spaces
from chips.core.admission.budgets import warn_of_budget
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.ids import digest, new_id
from chips.core.log import Actor, Entry
from chips.core.policy import fault_in
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness, Secret, Token
from chips.core.refusals import InvalidEvent, NotFound


def register(
    draft: Draft, owner: Actor, key: str, name: str, level: Level, space_id: str | None, token: str
) -> Entry:
    require_no_guest(draft, owner, "register a harness")
    if space_id:
        spaces.owned_space(draft, owner, space_id)
    else:
        space_id = spaces.open_direct(draft, owner, owner.id, name, None)
    registered = workspace.HarnessRegistered(
        idempotency_key=key,
        harness_id=new_id("hrn"),
        name=name,
        owner_id=owner.id,
        level=level,
        home_space_id=space_id,
    )
    entry = draft.append(owner, registered)
    joined = workspace.MembershipAdded(space_id=space_id, participant_id=registered.harness_id)
    draft.append(owner, joined)
    issue_token(draft, owner, None, registered.harness_id, token)
    return entry


def issue_token(draft: Draft, sender: Actor, key: str | None, harness_id: str, token: str) -> Entry:
    governed_harness(draft, sender, harness_id, "change its tokens")
    token_id = new_id("tok")
    draft.put(Secret(id=digest(token), subject_id=token_id))
    issued = workspace.TokenIssued(idempotency_key=key, harness_id=harness_id, token_id=token_id)
    return draft.append(sender, issued)


def revoke_token(draft: Draft, sender: Actor, harness_id: str, token_id: str) -> None:
    harness = governed_harness(draft, sender, harness_id, "change its tokens")
    token = draft.find(Token, token_id)
    if token is None or token.harness_id != harness.harness_id:
        raise NotFound(f"This harness has no token {token_id}.")
    if not token.revoked:
        draft.append(sender, workspace.TokenRevoked(harness_id=harness_id, token_id=token_id))


@frozen
class OpenWork:
    """The ids of asks and runs that were open a moment ago. Rules cannot list, so they are told."""

    asks: Sequence[str]
    runs: Sequence[str]


def retire(draft: Draft, sender: Actor, harness_id: str, work: OpenWork) -> None:
    """Revoke every token, and take down the part of `work` that is this harness's."""
    if sender.id != harness_id:
        governed_harness(draft, sender, harness_id, "remove it")
    own = [
        ask.record_id for ask in closing.pending(draft, work.asks) if ask.harness_id == harness_id
    ]
    closing.withdraw(draft, own, "The harness was removed.")
    for run in [draft.find(Run, run_id) for run_id in work.runs]:
        if run and run.harness_id == harness_id:
            closing.stop(draft, run, "Its harness was removed.")
    for token_id in draft.get(Harness, harness_id).tokens:
        draft.append(sender, workspace.TokenRevoked(harness_id=harness_id, token_id=token_id))
    draft.append(sender, workspace.HarnessRemoved(harness_id=harness_id))


def set_policy(draft: Draft, sender: Actor, event: workspace.PolicyUpdated, _: Prepared) -> Entry:
    harness = governed_harness(draft, sender, event.harness_id, "change its policy")
    current = harness.policy
    if event.space_id:
        current = harness.spaces.get(event.space_id, evolve(current, rules=()))
    if event.replaces not in (None, current):
        raise InvalidEvent("The policy has changed since you read it. Try again.", stale=True)
    for index, rule in enumerate(event.policy.rules):
        if fault := fault_in(rule):
            raise InvalidEvent.at(f"policy.rules[{index}]", f"cannot work: {fault.rstrip('.')}")
    entry = draft.append(sender, evolve(event, replaces=None))
    warn_of_budget(draft, event.harness_id)
    return entry


def clear(draft: Draft, sender: Actor, event: workspace.HarnessEvent, _: Prepared) -> Entry:
    governed_harness(draft, sender, event.harness_id, "change its policy")
    return draft.append(sender, event)

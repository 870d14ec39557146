"""Registering and retiring harnesses, and changing their tokens."""

from chips.core.access import governed_harness, require_no_guest
from chips.core.actions import Level
from chips.core.admission import spaces
from chips.core.admission.departures import close_work
from chips.core.admission.policies import require_permitted_level
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.ids import digest, new_id
from chips.core.limits import workspace_policy
from chips.core.log import Actor, Entry
from chips.core.records.workspace import Harness, Secret, Space, Token
from chips.core.refusals import NotFound

DEFAULT_LEVEL: Level = 1


def register(
    draft: Draft,
    owner: Actor,
    key: str | None,
    name: str,
    level: Level,
    space_id: str | None,
    token: str,
    trial: bool = False,
) -> Entry:
    require_no_guest(draft, owner, "register a harness")
    if level > DEFAULT_LEVEL:
        require_permitted_level(draft, level, space_id)
    if space_id:
        spaces.require_full_member(draft, owner, space_id)
    else:
        space_id = spaces.open_direct(draft, owner, owner.id, name, None)
    registered = workspace.HarnessRegistered(
        idempotency_key=key,
        harness_id=new_id("hrn"),
        name=name,
        owner_id=owner.id,
        level=min(level, workspace_policy(draft).highest_level),
        home_space_id=space_id,
        trial=trial or None,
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


def retire(draft: Draft, sender: Actor, harness_id: str) -> None:
    """Revoke every token, and close its asks and runs. A trial also takes its own space along."""
    if sender.id != harness_id:
        governed_harness(draft, sender, harness_id, "remove it")
    harness = draft.get(Harness, harness_id)
    close_work(draft, harness_id, "The harness was removed.")
    for token_id in harness.tokens:
        draft.append(sender, workspace.TokenRevoked(harness_id=harness_id, token_id=token_id))
    draft.append(sender, workspace.HarnessRemoved(harness_id=harness_id))
    home = draft.get(Space, harness.home_space_id)
    if harness.trial and _was_opened_for(home, harness):
        for member in home.members:
            left = workspace.MembershipRemoved(space_id=home.space_id, participant_id=member)
            draft.append(sender, left)


def _was_opened_for(space: Space, harness: Harness) -> bool:
    only_these = [each for each in space.members if each.startswith("hrn_")] == [harness.harness_id]
    return only_these and (space.kind, space.title, space.key) == ("direct", harness.name, None)

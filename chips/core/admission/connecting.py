"""Connecting an agent to the harness that it was before, and disconnecting it."""

from attrs import evolve, frozen

from chips.core.access import Caller, governs, is_member
from chips.core.actions import Level
from chips.core.admission import departures, harnesses, policies, spaces
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.fields import HarnessId, Name, Path
from chips.core.limits import workspace_policy
from chips.core.log import Actor
from chips.core.names import people_labels
from chips.core.records.workspace import Harness, Person


@frozen(kw_only=True)
class Wanted:
    """The harness `harness_id` if the person governs it, or else their own that is called `name`.

    If there is neither, it is registered, at `level` or else `first_level`. `space` is the title
    or id of a space for it to join. With `has_token`, the harness `harness_id` gets no new token.
    """

    name: Name
    harness_id: HarnessId | None = None
    has_token: bool = False
    level: Level | None = None
    first_level: Level = 1
    space: Path | None = None


@frozen(kw_only=True)
class Connected:
    harness_id: str
    space_id: str
    token: str | None
    person_name: str


def connect(
    draft: Draft, person: Actor, wanted: Wanted, space_id: str | None, token: str
) -> Connected:
    harness, name = _existing(draft, person, wanted), people_labels(draft)[person.id]
    if harness is None:
        level = min(wanted.first_level, workspace_policy(draft).highest_level)
        level = level if wanted.level is None else wanted.level
        made = harnesses.register(draft, person, None, wanted.name.strip(), level, space_id, token)
        assert isinstance(made.event, workspace.HarnessRegistered)
        harness_id, home = made.event.harness_id, made.event.home_space_id
        return Connected(harness_id=harness_id, space_id=home, token=token, person_name=name)
    harness_id = harness.harness_id
    if wanted.level is not None and wanted.level != harness.policy.autonomy:
        policy = evolve(harness.policy, autonomy=wanted.level)
        changed = workspace.PolicyUpdated(harness_id=harness_id, policy=policy)
        policies.set_policy(draft, person, changed, Prepared())
    if space_id and not is_member(draft, Actor("harness", harness_id), space_id):
        joined = workspace.MembershipAdded(space_id=space_id, participant_id=harness_id)
        spaces.add(draft, person, joined, Prepared())
    needs_token = not (wanted.has_token and wanted.harness_id == harness_id)
    if needs_token:
        harnesses.issue_token(draft, person, None, harness_id, token)
    return Connected(
        harness_id=harness_id,
        space_id=space_id or harness.home_space_id,
        token=token if needs_token else None,
        person_name=name,
    )


def _existing(draft: Draft, person: Actor, wanted: Wanted) -> Harness | None:
    earlier = draft.find(Harness, wanted.harness_id) if wanted.harness_id else None
    if earlier and not earlier.removed and governs(draft, person, earlier):
        return earlier
    own = draft.get(Person, person.id).harnesses
    draft.foresee((Harness, each) for each in own)
    name = wanted.name.strip().casefold()
    latest_first = [draft.get(Harness, each) for each in reversed(own)]
    return next((each for each in latest_first if each.name.casefold() == name), None)


def disconnect(draft: Draft, caller: Caller) -> None:
    """Revoke the caller's token. The harness stays, with its rules, for when it comes back."""
    harness_id = caller.actor.id
    if draft.get(Harness, harness_id).tokens == (caller.credential_id,):
        departures.close_work(draft, harness_id, "The agent was disconnected.")
    revoked = workspace.TokenRevoked(harness_id=harness_id, token_id=caller.credential_id)
    draft.append(caller.actor, revoked)

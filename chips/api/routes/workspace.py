"""The policy that holds for every harness."""

from attrs import frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Keyed, Receipt, receipt
from chips.api.table import Reply, reply, route
from chips.core.access import is_admin, require_no_guest
from chips.core.actions import Rule
from chips.core.admission.policies import set_workspace_policy
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.events.workspace import WorkspacePolicy, WorkspacePolicySet
from chips.core.limits import workspace_policy_for
from chips.core.names import as_stored, people_labels
from chips.core.policy import LEVELS, describe
from chips.core.repeats import key_reused
from chips.core.schema import to_json


@frozen(kw_only=True)
class ShownPolicy:
    """`rule_words` say `policy.rules` in order, and `space_rule_words` each space's, by its id.

    `level_words` say each level, from 0. Only admins see the rules of spaces that they are not in.
    """

    policy: WorkspacePolicy
    rule_words: tuple[str, ...]
    space_rule_words: dict[str, tuple[str, ...]]
    level_words: tuple[str, ...] = LEVELS
    may_change: bool


@frozen(kw_only=True)
class PolicyChange(Keyed):
    """Send the policy that you read as `replaces`, to be refused with `stale` if it has changed."""

    policy: WorkspacePolicy
    replaces: WorkspacePolicy | None = None


@route("GET", "/v1/workspace/policy", PERSON, ShownPolicy)
async def get_policy(request: Request) -> Reply:
    """The rules, highest level and budget that hold for every harness."""

    def look(draft: Draft) -> ShownPolicy:
        require_no_guest(draft, request.actor, "read the workspace's policy")
        policy, people = workspace_policy_for(draft, request.actor), people_labels(draft)

        def words(rules: tuple[Rule, ...]) -> tuple[str, ...]:
            return tuple(describe(rule, people) for rule in rules)

        return ShownPolicy(
            policy=policy,
            rule_words=words(policy.rules),
            space_rule_words={each.space_id: words(each.rules) for each in policy.spaces},
            may_change=is_admin(draft, request.actor),
        )

    return reply(to_json(await request.do(look)))


@route("POST", "/v1/workspace/policy", PERSON, Receipt, statuses=CREATED, body=PolicyChange)
async def set_policy(request: Request, body: PolicyChange) -> Reply:
    """Replace the workspace's policy. Its rules may give people by name."""
    key, me = body.idempotency_key, request.actor
    policy, _ = request.node.vault.masker.mask(body.policy, me.id, trusted=True)
    sent = WorkspacePolicySet(idempotency_key=key, policy=policy)
    entry, is_repeat = await request.once(
        key, lambda draft: set_workspace_policy(draft, me, key, policy, body.replaces)
    )
    if is_repeat and entry.event != await request.do(lambda draft: as_stored(draft, sent)):
        raise key_reused()
    await request.node.preparer.judge_waiting()
    return receipt(request, entry, is_repeat, {})

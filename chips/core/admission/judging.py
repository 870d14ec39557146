"""Puts an action to the policy that holds for its harness, space and run."""

from attrs import evolve

from chips.core.admission.standing import in_force
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalRequest
from chips.core.limits import policy_in_force
from chips.core.masking.judging import judge, read_through
from chips.core.masking.masks import Secrets
from chips.core.policy import Reading, Situation, Verdict, read_action
from chips.core.records.asks import Approval
from chips.core.records.cost import Tally
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness


def situation(
    draft: Draft,
    harness_id: str,
    space_id: str | None,
    run_id: str | None = None,
    *,
    needs_person: bool = False,
    person_only: bool = False,
) -> Situation:
    policy = policy_in_force(draft, draft.get(Harness, harness_id), space_id)
    standing = [
        rule
        for answer in in_force(draft, harness_id)
        if answer.space_id == space_id and answer.run_id in (None, run_id)
        for rule in answer.rules
    ]
    budget = policy.budget_usd
    return Situation(
        level=policy.level,
        highest_level=policy.highest_level,
        workspace_rules=policy.workspace_rules,
        rules=(*policy.rules, *(rule for rule in standing if rule.decision == "deny")),
        standing=tuple(rule for rule in standing if rule.decision == "allow"),
        needs_person=needs_person,
        person_only=person_only,
        paused=run_id is not None and draft.get(Run, run_id).state == "paused",
        over_budget=budget is not None and draft.get(Tally, harness_id).spent(draft.now) >= budget,
    )


def read(
    asked: ApprovalRequest | Approval,
    secrets: Secrets,
    guarded_paths: tuple[str, ...],
    edit: object = None,
) -> Reading:
    """Read the action of a request or of a whole approval, or an edit of it."""
    risk = asked.risk if isinstance(asked, ApprovalRequest) else asked.declared_risk
    action = asked.action if edit is None else evolve(asked.action, input=edit)
    return read_through(
        secrets,
        lambda it: read_action(
            it[0], risk, guarded_paths=guarded_paths, cwd=it[1], project=it[2], facts=it[3]
        ),
        (action, asked.cwd, asked.project, asked.facts),
    )


def verdict_now(draft: Draft, approval: Approval, reading: Reading) -> Verdict:
    """What policy says today of an open approval's action, or of an edit of it."""
    return judge(
        reading,
        situation(
            draft,
            approval.harness_id,
            approval.space_id,
            approval.run_id,
            needs_person=approval.needs_person,
            person_only=approval.person_only,
        ),
    )

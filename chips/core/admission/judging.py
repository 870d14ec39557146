"""Puts an action to the policy that holds for its harness, space and run."""

from chips.core.actions import Action
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.policy import Reading, Situation, Verdict, judge, read_action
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
    harness = draft.get(Harness, harness_id)
    local = harness.spaces.get(space_id or "")
    standing = [
        rule
        for answer in harness.standing
        if answer.space_id == space_id
        and answer.run_id in (None, run_id)
        and not answer.has_lapsed(draft.now)
        for rule in answer.rules
    ]
    standing_denials = (rule for rule in standing if rule.decision == "deny")
    budget = harness.budget_usd
    return Situation(
        level=(local or harness.policy).autonomy,
        rules=(*harness.policy.rules, *(local.rules if local else ()), *standing_denials),
        standing=tuple(rule for rule in standing if rule.decision == "allow"),
        needs_person=needs_person,
        person_only=person_only,
        paused=run_id is not None and draft.get(Run, run_id).state == "paused",
        over_budget=budget is not None and draft.get(Tally, harness_id).spent(draft.now) >= budget,
    )


def read_again(approval: Approval, action: Action, guarded_paths: tuple[str, ...]) -> Reading:
    """Read an approval's action, or an edit of it."""
    return read_action(
        action,
        approval.declared_risk,
        guarded_paths=guarded_paths,
        cwd=approval.cwd,
        project=approval.project,
    )


def verdict_now(
    draft: Draft, approval: Approval, prepared: Prepared, edit: Action | None = None
) -> Verdict:
    """What policy says today. An ask that arrived since then is read here."""
    reading = prepared.reading if edit else prepared.as_asked.get(approval.approval_id)
    return judge(
        reading or read_again(approval, edit or approval.action, draft.guarded_paths),
        situation(
            draft,
            approval.harness_id,
            approval.space_id,
            approval.run_id,
            needs_person=approval.needs_person,
            person_only=approval.person_only,
        ),
    )

"""Which standing answers hold, what a new one may be, and ending one."""

import glob

from attrs import evolve

from chips.core.access import governed_harness, require_admin
from chips.core.actions import Rule, When
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.events.asks import ApprovalResolved
from chips.core.log import Actor, Entry
from chips.core.policy.reading import MAX_QUOTED_IN_RULE
from chips.core.projection.standing import pages_of
from chips.core.records.asks import Approval
from chips.core.records.runs import ENDED, Run
from chips.core.records.standing import Standing
from chips.core.records.workspace import Person
from chips.core.refusals import InvalidEvent, NotFound
from chips.core.wire import dumps


def in_force(draft: Draft, harness_id: str) -> list[Standing]:
    """A harness's standing answers that have not lapsed, oldest first."""
    answers = (answer for page in pages_of(draft, harness_id) for answer in page.answers)
    live = (each for each in answers if not (each.until and draft.is_past(each.until, each.seq)))
    return sorted(live, key=lambda answer: answer.seq)


def run_goes_on(draft: Draft, run_id: str | None) -> bool:
    run = draft.find(Run, run_id) if run_id else None
    return run is not None and run.state not in ENDED


def rules_left(draft: Draft, approval: Approval, event: ApprovalResolved) -> tuple[Rule, ...]:
    """What a standing answer keeps. Refuses one that would keep nothing. `approval` is whole."""
    if event.decision == "edited":
        raise InvalidEvent("An edit is approved only once, so it cannot be remembered.")
    if event.scope == "session" and not run_goes_on(draft, approval.run_id):
        raise InvalidEvent("This ask has no open run to be remembered for.")
    rules = approval.rules
    if event.width:
        offered = {offer.width: offer.rules for offer in approval.offers}
        rules = offered.get(event.width, ())
        if offered and not rules:
            raise InvalidEvent.at("width", f"must be {' or '.join(offered)} for this ask")
    if event.decision == "denied":
        rules = tuple(
            evolve(rule, decision="deny", reason=event.reason and event.reason[:1000])
            for rule in rules or _exactly(approval)
        )
    if not rules:
        raise InvalidEvent("This ask can only be answered once at a time, not remembered.")
    return rules


def _exactly(approval: Approval) -> tuple[Rule, ...]:
    action = approval.action
    if len(dumps(action.input)) > MAX_QUOTED_IN_RULE:
        return ()
    return (Rule(match=glob.escape(action.kind), decision="deny", when=When(input=action.input)),)


def stop(draft: Draft, sender: Actor, event: workspace.StandingStopped, _: Prepared) -> Entry:
    governed_harness(draft, sender, event.harness_id, "change its policy")
    pages = pages_of(draft, event.harness_id)
    found = [each for page in pages for each in page.answers if each.id == event.standing_id]
    if not found:
        raise NotFound(f"This harness has no standing answer {event.standing_id}.")
    by = found[0].by
    if found[0].rules[0].decision == "deny" and by != sender.id and draft.get(Person, by).is_admin:
        require_admin(draft, sender, "end a standing denial that an admin left")
    return draft.append(sender, event)

"""Ending a standing answer."""

from chips.core.access import governed_harness
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.log import Actor, Entry
from chips.core.records.standing import Standing
from chips.core.records.workspace import Harness
from chips.core.refusals import NotFound


def in_force(draft: Draft, harness_id: str) -> list[Standing]:
    return [a for a in draft.get(Harness, harness_id).standing if not a.has_lapsed(draft.now)]


def stop(draft: Draft, sender: Actor, event: workspace.StandingStopped, _: Prepared) -> Entry:
    harness = governed_harness(draft, sender, event.harness_id, "change its policy")
    if all(answer.id != event.standing_id for answer in harness.standing):
        raise NotFound(f"This harness has no standing answer {event.standing_id}.")
    return draft.append(sender, event)

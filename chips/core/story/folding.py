"""Folds all that is said of one call into the happening that began it."""

from collections import deque
from collections.abc import Iterable

from chips.core.story.rows import Fields, Happening

# A step's reports are looked for this many events from its start. A later one gets its own row.
REACH = 200


class Folder:
    """Takes a run's happenings newest first, and gives each back once nothing can fold into it."""

    def __init__(self, later_reports: Iterable[Fields] = ()) -> None:
        self._later = {report["step_id"]: report for report in later_reports}
        self._held: deque[Happening] = deque()
        self._steps: dict[str, Happening] = {}

    def take(self, happening: Happening) -> Happening | None:
        event = happening.event
        if (step_id := event.get("step_id")) and event["type"] != "step.unapproved":
            own = event if event["type"] == "step.log" else None
            happening.report = self._later.pop(step_id, own)
            if folded := self._steps.pop(step_id, None):
                happening.report = folded.report
                self._held.remove(folded)
            if own:
                self._steps[step_id] = happening
        self._held.append(happening)
        return self._release() if len(self._held) > REACH else None

    def rest(self) -> list[Happening]:
        return [self._release() for _ in range(len(self._held))]

    def _release(self) -> Happening:
        happening = self._held.popleft()
        if self._steps.get(step_id := happening.event.get("step_id", "")) is happening:
            del self._steps[step_id]
        return happening

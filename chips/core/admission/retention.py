"""Setting how long the log keeps text."""

from chips.core.access import require_admin
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.erasure import RetentionSet
from chips.core.log import Actor, Entry


def set_retention(draft: Draft, sender: Actor, event: RetentionSet, _: Prepared) -> Entry:
    require_admin(draft, sender, "set how long the log keeps text")
    return draft.append(
        sender, RetentionSet(idempotency_key=event.idempotency_key, days=event.days)
    )

"""Making and revoking the tokens that read the whole log."""

from chips.core.access import require_admin
from chips.core.draft import Draft
from chips.core.events.workspace import AuditorAdded, AuditorRevoked
from chips.core.ids import digest, new_id
from chips.core.log import Actor, Entry
from chips.core.records.workspace import Auditor, Secret
from chips.core.refusals import NotFound


def add(draft: Draft, sender: Actor, key: str, name: str, token: str) -> Entry:
    require_admin(draft, sender, "make an audit token")
    added = AuditorAdded(idempotency_key=key, auditor_id=new_id("aud"), name=name)
    draft.put(Secret(id=digest(token), subject_id=added.auditor_id))
    return draft.append(sender, added)


def revoke(draft: Draft, sender: Actor, auditor_id: str) -> None:
    require_admin(draft, sender, "revoke an audit token")
    auditor = draft.find(Auditor, auditor_id)
    if auditor is None:
        raise NotFound(f"There is no audit token {auditor_id}.")
    if not auditor.revoked:
        draft.append(sender, AuditorRevoked(auditor_id=auditor_id))

"""Audit tokens, which read the whole log and do nothing else."""

from attrs import frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Done, Keyed, Listing, Receipt, done, receipt, whole_list
from chips.api.table import Reply, route
from chips.core.access import require_admin
from chips.core.admission import auditors
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.fields import Name
from chips.core.ids import new_token
from chips.core.records.workspace import Auditor


@frozen(kw_only=True)
class NewAuditor(Keyed):
    name: Name


@frozen(kw_only=True)
class AuditorReceipt(Receipt):
    auditor_id: str | None = None
    token: str | None = None


@frozen(kw_only=True)
class Auditors(Listing):
    auditors: tuple[Auditor, ...]


@route("POST", "/v1/auditors", PERSON, AuditorReceipt, statuses=CREATED, body=NewAuditor)
async def add_auditor(request: Request, body: NewAuditor) -> Reply:
    """Make an audit token. It is shown this once, and works while its maker is an admin."""
    token, key = new_token(), body.idempotency_key
    entry, is_repeat = await request.once(
        key, lambda draft: auditors.add(draft, request.actor, key, body.name.strip(), token)
    )
    return receipt(request, entry, is_repeat, {} if is_repeat else {"token": token})


@route("GET", "/v1/auditors", PERSON, Auditors)
async def list_auditors(request: Request) -> Reply:
    """The live audit tokens."""

    def look(draft: Draft) -> int:
        require_admin(draft, request.actor, "list audit tokens")
        return draft.head.seq

    head_seq = await request.do(look)
    live = [each for each in await request.node.lists.every(Auditor) if not each.revoked]
    return whole_list("auditors", sorted(live, key=lambda each: each.created_at), head_seq)


@route("DELETE", "/v1/auditors/<auditor_id>", PERSON, Done)
async def revoke_auditor(request: Request, auditor_id: str) -> Reply:
    """Revoke an audit token."""
    await request.do(lambda draft: auditors.revoke(draft, request.actor, auditor_id))
    return done()

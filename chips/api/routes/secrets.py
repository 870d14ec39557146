"""Revealing what an open ask's masks stand for."""

from attrs import frozen

from chips.api.request import Request
from chips.api.table import Reply, route
from chips.core.access import readable
from chips.core.admission.asking import require_open
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.masking.withheld import secrets_of
from chips.core.records.asks import ask_class
from chips.core.refusals import Forbidden
from chips.core.schema import to_json
from chips.core.wire import dumps


@frozen(kw_only=True)
class Revealed:
    """Each mask, whole, with its value."""

    secrets: dict[str, str]


@route("GET", "/v1/approvals/<approval_id>/secrets", PERSON, Revealed)
async def reveal_approval(request: Request, approval_id: str) -> Reply:
    """What an approval's masks stand for. For its approvers, while it is open."""
    return await _reveal(request, approval_id)


@route("GET", "/v1/questions/<ask_id>/secrets", PERSON, Revealed)
async def reveal_question(request: Request, ask_id: str) -> Reply:
    """What a question's masks stand for. For those it is put to, while it is open."""
    return await _reveal(request, ask_id)


async def _reveal(request: Request, ask_id: str) -> Reply:
    def look(draft: Draft) -> Revealed:
        ask = readable(draft, request.actor, ask_class(ask_id), ask_id)
        if request.actor.id not in ask.approvers:
            raise Forbidden("Only this ask's approvers may reveal its secrets.")
        require_open(draft, ask)
        return Revealed(secrets=dict(secrets_of(draft, ask).values))

    return Reply(dumps(to_json(await request.do(look))))

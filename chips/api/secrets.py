"""Giving a harness back the true values in what it reads."""

from attrs import evolve

from chips.api.request import Request
from chips.api.table import Reply
from chips.core.draft import Draft
from chips.core.masking.masks import OPENS_IN_JSON, Secrets
from chips.core.masking.withheld import secrets_of, secrets_of_steers
from chips.core.records.asks import Ask, ask_class
from chips.core.records.runs import Run


async def read_back(request: Request, work: Ask | Run, answer: Reply) -> Reply:
    """`answer` is about `work`. It is unmasked if that is the caller's own."""
    body = answer.body
    if work.harness_id != request.actor.id or not (isinstance(body, str) and OPENS_IN_JSON in body):
        return answer

    def look(draft: Draft) -> Secrets:
        secrets = Secrets()
        if isinstance(work, Ask):
            secrets = secrets_of(draft, draft.get(ask_class(work.record_id), work.record_id))
        if work.run_id:
            secrets |= secrets_of_steers(draft, draft.get(Run, work.run_id))
        return secrets

    return evolve(answer, body=(await request.do(look)).unmask_json(body))

"""Queries and answers that several routes share."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from attrs import frozen

from chips.api.request import Request
from chips.api.table import Reply, reply
from chips.core.fields import Count, HarnessId, Name, SpaceId, UpTo
from chips.core.log import Entry
from chips.core.schema import to_json
from chips.core.wire import dumps
from chips.store.lists import Page

MAX_PAGE = 1000
CREATED = (201, 200)

Timeout = Annotated[Decimal, UpTo(10**300)]
Limit = Annotated[int, UpTo(2**53 - 1, zero=False)]


@frozen(kw_only=True)
class Keyed:
    """The body of a write. The key may come as an Idempotency-Key header instead."""

    idempotency_key: Name


@frozen(kw_only=True)
class WaitQuery:
    timeout: Timeout = Decimal(30)


@frozen(kw_only=True)
class WorkQuery:
    """A `limit` over 1,000 is read as 1,000."""

    limit: Limit = 100
    cursor: Count | None = None
    space_id: SpaceId | None = None
    harness_id: HarnessId | None = None
    q: str | None = None


@frozen(kw_only=True)
class Listing:
    shows_nulls = True
    head_seq: int
    next_cursor: int | None = None


@frozen(kw_only=True)
class Receipt:
    """A repeat gets 200 and the first write's ids. It never shows a secret again."""

    event_id: str
    seq: int
    duplicate: bool
    ignored: tuple[str, ...] | None = None


@frozen(kw_only=True)
class CodeReceipt(Receipt):
    participant_id: str | None = None
    code: str | None = None
    url: str | None = None
    expires_at: datetime | None = None


@frozen(kw_only=True)
class Done:
    ok: bool = True


def done() -> Reply:
    return reply(to_json(Done()))


def receipt(request: Request, entry: Entry, is_repeat: bool, fields: dict[str, Any]) -> Reply:
    event = entry.event
    reported = {name: value for name in event.reports if (value := getattr(event, name))}
    answer = (
        fields
        | to_json(reported)
        | {"event_id": entry.id, "seq": entry.seq, "duplicate": is_repeat}
    )
    if request.ignored:
        answer["ignored"] = request.ignored
    return reply(answer, 200 if is_repeat else 201)


def listing(name: str, page: Page, head_seq: int) -> Reply:
    rest = dumps({"next_cursor": page.next_cursor, "head_seq": head_seq})
    return Reply(f'{{"{name}":[{",".join(page.bodies)}],{rest[1:]}')


def whole_list(name: str, items: list[Any], head_seq: int) -> Reply:
    return reply(
        {name: [to_json(item) for item in items], "next_cursor": None, "head_seq": head_seq}
    )

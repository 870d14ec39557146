"""Prices and spend."""

from datetime import date

import trio
from attrs import asdict, frozen

from chips.api.request import Request
from chips.api.routes.spaces import scope_of
from chips.api.shapes import (
    CREATED,
    Done,
    Keyed,
    Listing,
    Receipt,
    done,
    listing,
    receipt,
    whole_list,
)
from chips.api.table import Reply, route
from chips.core import prices
from chips.core.access import require_admin
from chips.core.draft import Draft
from chips.core.events.cost import PriceRemoved, PriceSet
from chips.core.events.senders import EITHER, PERSON
from chips.core.fields import Amount, Name
from chips.core.log import Entry
from chips.core.records.cost import Price, Spend
from chips.core.records.workspace import Harness
from chips.core.refusals import InvalidEvent, NotFound
from chips.core.text import one_line


@frozen(kw_only=True)
class PriceQuery:
    """With `model`, only the row that would price it, built-in ones included."""

    model: Name | None = None


@frozen(kw_only=True)
class NewPrice(Keyed):
    """USD per million tokens. Cached tokens with no price of their own cost the same as input."""

    model: Name
    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    cache_write_1h: Amount | None = None


@frozen(kw_only=True)
class Prices(Listing):
    prices: tuple[Price, ...]


@frozen(kw_only=True)
class SpendQuery:
    """UTC days as YYYY-MM-DD, both included. The default is the last 31."""

    since: str | None = None
    until: str | None = None


@frozen(kw_only=True)
class Spending(Listing):
    spend: tuple[Spend, ...]


@route("GET", "/v1/prices", EITHER, Prices, query=PriceQuery)
async def list_prices(request: Request, query: PriceQuery) -> Reply:
    """The workspace's own prices."""
    head_seq, model = await request.prove(), query.model
    if model is None:
        rows = [price for price in await request.node.lists.every(Price) if not price.removed]
        return whole_list("prices", sorted(rows, key=lambda price: price.model), head_seq)
    price = await request.do(lambda draft: prices.workspace_price(draft, model))
    if price is None:
        now = request.node.settings.clock()
        price = await trio.to_thread.run_sync(prices.built_in_price, model, now)
    return whole_list("prices", [price] if price else [], head_seq)


@route("POST", "/v1/prices", PERSON, Receipt, statuses=CREATED, body=NewPrice)
async def set_price(request: Request, body: NewPrice) -> Reply:
    """Set a model's price from now on. What was already priced stays as it is."""

    def write(draft: Draft) -> Entry:
        require_admin(draft, request.actor, "set prices")
        return draft.append(request.actor, PriceSet(**asdict(body)))

    return receipt(request, *await request.once(body.idempotency_key, write), {})


@route("DELETE", "/v1/prices/<path:model>", PERSON, Done)
async def remove_price(request: Request, model: str) -> Reply:
    """Drop the workspace's price for a model."""

    def write(draft: Draft) -> None:
        require_admin(draft, request.actor, "set prices")
        price = draft.find(Price, Price.id_for(model))
        if price is None or price.removed:
            raise NotFound(f"The workspace has no price of its own for {one_line(model, 60)}.")
        draft.append(request.actor, PriceRemoved(model=price.model))

    await request.do(write)
    return done()


def _day(name: str, text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InvalidEvent.at(name, "must be a day, as YYYY-MM-DD") from None


@route("GET", "/v1/spend", PERSON, Spending, query=SpendQuery)
async def list_spend(request: Request, query: SpendQuery) -> Reply:
    """Spend by day, harness and space: in the caller's spaces, or by harnesses that they govern."""
    until = _day("until", query.until) if query.until else request.node.settings.clock().date()
    since = (
        _day("since", query.since)
        if query.since
        else date.fromordinal(max(until.toordinal() - 30, 1))
    )
    scope = await scope_of(request)
    governed = [
        harness.harness_id
        for harness in await request.node.lists.every(Harness)
        if scope.is_admin or harness.owner_id == request.actor.id
    ]
    page = await request.node.lists.spend(since, until, scope.space_ids, governed)
    return listing("spend", page, scope.head_seq)

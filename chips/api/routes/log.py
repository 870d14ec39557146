"""Reading the log, and waiting for more of it."""

from decimal import Decimal
from math import inf
from typing import Any, Self

from attrs import define, frozen

from chips.api.request import Request
from chips.api.routes.spaces import scope_of
from chips.api.shapes import MAX_PAGE, Limit, Listing, Timeout, listing
from chips.api.table import Reply, route
from chips.core.catalog import EVENT_TYPES
from chips.core.events.runs import Late
from chips.core.events.senders import EITHER
from chips.core.events.workspace import MembershipAdded, SpaceCreated
from chips.core.fields import Count, RunId, SpaceId
from chips.core.log import Entry
from chips.core.refusals import InvalidEvent
from chips.core.text import one_line
from chips.live.fanout import EVERYTHING, LOSSES
from chips.store.lists import Page

_JOININGS = (MembershipAdded, SpaceCreated)


@frozen(kw_only=True)
class LogQuery:
    """`since` is the last `seq` seen, and `timeout` waits for the next one.

    `last` takes the newest so many instead of the oldest. `type` is a list, with commas between.
    `brief` abridges events over 8 KB. A page holds at most 1,000 events and about 4 MB.
    """

    since: Count = 0
    limit: Limit = 100
    last: Limit | None = None
    space_id: SpaceId | None = None
    run_id: RunId | None = None
    type: str | None = None
    brief: bool = False
    timeout: Timeout = Decimal(0)


@frozen(kw_only=True)
class Events(Listing):
    """When `next_cursor` is null, go on from `head_seq`."""

    events: tuple[dict[str, Any], ...]


@frozen
class _LogView:
    space_ids: frozenset[str]
    page: Page
    seq: int
    lost_a_space: bool = False

    @property
    def is_settled(self) -> bool:
        return bool(self.page.bodies) or self.lost_a_space

    def after(self, entry: Entry) -> Self | None:
        space_id = entry.event.space_id
        is_elsewhere = space_id is not None and space_id not in self.space_ids
        return self if is_elsewhere and not isinstance(entry.event, _JOININGS) else None


def _types(listed: str | None) -> list[str] | None:
    types = [name.strip() for name in listed.split(",")] if listed else None
    for name in types or ():
        if name not in EVENT_TYPES:
            raise InvalidEvent.at("type", f"names no known event: {one_line(name, 60)}")
    return types


@define
class _Poll:
    """One request's search. Each stretch of the log is searched once, however busy it is."""

    request: Request
    query: LogQuery
    types: list[str] | None
    _seen: _LogView | None = None
    _first_wanted: float = inf

    def wants(self, entry: Entry) -> bool:
        event, query = entry.event, self.query
        fits = (
            query.run_id in (None, event.about_run if isinstance(event, Late) else event.run_id)
            and query.space_id in (None, event.space_id)
            and (self.types is None or event.type in self.types)
        )
        if fits:
            self._first_wanted = min(self._first_wanted, entry.seq)
        return fits or isinstance(event, (*_JOININGS, *LOSSES))

    async def read(self) -> _LogView:
        request, query, seen = self.request, self.query, self._seen
        scope = await scope_of(request, query.space_id, query.run_id)
        space_ids, since = frozenset(scope.space_ids), query.since
        if seen and space_ids <= seen.space_ids:
            since = max(since, int(min(seen.seq, self._first_wanted - 1)))
        page = await request.node.lists.events(
            scope.space_ids,
            reader_id=None if query.space_id or query.run_id else request.actor.id,
            is_admin=scope.is_admin,
            since=since,
            until=scope.head_seq,
            run_id=query.run_id,
            types=self.types,
            brief=query.brief,
            limit=min(query.last or query.limit, MAX_PAGE),
            newest=query.last is not None,
        )
        lost_a_space = seen is not None and not seen.space_ids <= space_ids
        self._seen = _LogView(space_ids, page, scope.head_seq, lost_a_space)
        return self._seen


@route("GET", "/v1/events", EITHER, Events, query=LogQuery)
async def list_events(request: Request, query: LogQuery) -> Reply:
    """Events that the caller may read, in `seq` order."""
    poll = _Poll(request, query, _types(query.type))
    view = await request.wait((EVERYTHING,), poll.read, query.timeout, poll.wants)
    return listing("events", view.page, view.seq)

"""Reading and listing runs."""

from typing import Literal

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.spaces import scope_of
from chips.api.secrets import read_back
from chips.api.shapes import MAX_PAGE, Listing, WorkQuery, listing
from chips.api.table import Reply, reply, route
from chips.core.access import readable
from chips.core.events.senders import EITHER
from chips.core.records.runs import Run, RunState
from chips.core.schema import to_json

OPEN = ("running", "waiting", "paused")


@frozen(kw_only=True)
class RunQuery(WorkQuery):
    """`open` is any state but an ended one."""

    state: Literal["open", RunState] | None = None


@frozen(kw_only=True)
class Runs(Listing):
    runs: tuple[Run, ...]


@route("GET", "/v1/runs/<run_id>", EITHER, Run)
async def get_run(request: Request, run_id: str) -> Reply:
    """A run, whole."""
    run = await request.do(lambda draft: readable(draft, request.actor, Run, run_id))
    return await read_back(request, run, reply(to_json(run)))


@route("GET", "/v1/runs", EITHER, Runs, query=RunQuery)
async def list_runs(request: Request, query: RunQuery) -> Reply:
    """Runs, newest first. One over 8 KB is abridged and has `truncated: true`."""
    states = OPEN if query.state == "open" else [query.state] if query.state else None
    scope = await scope_of(request, query.space_id)
    page = await request.node.lists.work(
        Run,
        scope.space_ids,
        limit=min(query.limit, MAX_PAGE),
        before=query.cursor,
        states=states,
        run_id=None,
        harness_id=query.harness_id,
        for_people=None,
        text=query.q,
    )
    return listing("runs", page, scope.head_seq)

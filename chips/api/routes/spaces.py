"""Spaces, and the scope that they give every list."""

from attrs import asdict, frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Listing, whole_list
from chips.api.table import Reply, reply, route
from chips.core.access import governs, is_admin, is_member, readable
from chips.core.admission.spaces import as_named_by, find_or_open
from chips.core.draft import Draft
from chips.core.events.senders import EITHER, HARNESS
from chips.core.fields import Path
from chips.core.names import labels, space_names
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness, Space
from chips.core.refusals import Forbidden, NotFound
from chips.core.schema import to_json


@frozen
class Scope:
    """What a caller may read. A list made after this holds all that happened up to `head_seq`."""

    head_seq: int
    is_admin: bool
    space_ids: list[str]


async def scope_of(
    request: Request, space_id: str | None = None, run_id: str | None = None
) -> Scope:
    """All the caller's spaces, or just the one that a filter names."""

    def look(draft: Draft) -> Scope:
        if space_id and not is_member(draft, request.actor, space_id):
            raise NotFound(f"There is no space {space_id} among yours.")
        home_of_run = readable(draft, request.actor, Run, run_id).space_id if run_id else None
        named = space_id or home_of_run
        return Scope(draft.head.seq, is_admin(draft, request.actor), [named] if named else [])

    scope = await request.do(look)
    space_ids = scope.space_ids or await request.node.lists.space_ids(request.actor.id)
    return Scope(scope.head_seq, scope.is_admin, space_ids)


@frozen(kw_only=True)
class ListedSpace(Space):
    """`label` is the title, with enough added to tell it from an equal one."""

    label: str


@frozen(kw_only=True)
class Spaces(Listing):
    spaces: tuple[ListedSpace, ...]


@frozen(kw_only=True)
class Door:
    """`key` is whatever the harness names a unit of work by, and is its own idempotency."""

    key: Path
    title: Path | None = None


def require_own_id(request: Request, harness_id: str) -> None:
    if request.actor.kind == "harness" and request.actor.id != harness_id:
        raise Forbidden("This token belongs to another harness.")


async def _listing(
    request: Request, spaces: list[Space], head_seq: int, keyed_by: str | None = None
) -> Reply:
    label = await request.do(lambda draft: labels(*space_names(draft, spaces)))
    shown = [as_named_by(keyed_by, each) for each in spaces] if keyed_by else spaces
    listed = [ListedSpace(**asdict(s, recurse=False), label=label[s.space_id]) for s in shown]
    return whole_list("spaces", listed, head_seq)


@route("GET", "/v1/spaces", EITHER, Spaces)
async def list_spaces(request: Request) -> Reply:
    """The caller's spaces."""
    head_seq = await request.prove()
    return await _listing(request, await request.node.lists.spaces(request.actor.id), head_seq)


@route("GET", "/v1/harnesses/<harness_id>/spaces", EITHER, Spaces)
async def list_harness_spaces(request: Request, harness_id: str) -> Reply:
    """The spaces that the caller shares with a harness, with their keys as it sent them."""

    def look(draft: Draft) -> tuple[bool, int]:
        harness = draft.find(Harness, harness_id)
        return harness is not None and governs(draft, request.actor, harness), draft.head.seq

    sees_all, head_seq = await request.do(look)
    shared = await request.node.lists.spaces(request.actor.id, harness_id)
    if not (shared or sees_all):
        raise NotFound(f"There is no harness {harness_id} in your spaces.")
    return await _listing(request, shared, head_seq, harness_id)


@route("POST", "/v1/harnesses/<harness_id>/spaces", HARNESS, Space, statuses=CREATED, body=Door)
async def open_space(request: Request, harness_id: str, body: Door) -> Reply:
    """Find the harness's space for a key, or open it with the harness and its owner in it."""
    require_own_id(request, harness_id)
    masked_key, _ = request.node.vault.masker.mask(body.key, harness_id, trusted=False)
    title, _ = request.node.vault.masker.mask(body.title or body.key, harness_id, trusted=False)
    space, was_there = await request.do(
        lambda draft: find_or_open(draft, request.actor, body.key, masked_key, title)
    )
    return reply(to_json(as_named_by(harness_id, space)), 200 if was_there else 201)

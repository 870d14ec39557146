"""A run's story: its summary, and its timeline."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Literal

from attrs import evolve, frozen

from chips.api.request import Request
from chips.api.shapes import MAX_PAGE, Limit, Listing
from chips.api.table import Reply, reply, route
from chips.core.access import name_of, readable
from chips.core.draft import Draft
from chips.core.events.senders import EITHER
from chips.core.fields import Count
from chips.core.log import Actor
from chips.core.records.runs import Run
from chips.core.schema import to_json
from chips.core.story.folding import REACH, Folder
from chips.core.story.rows import CALL_TYPES, TYPES, Happening, Row, row_of
from chips.core.story.summary import MOST_LISTED, Summary
from chips.core.text import one_line
from chips.store import stories

_PAGE = 500


@frozen(kw_only=True)
class TimelineQuery:
    """The newest `limit` rows before the seq `before`."""

    limit: Limit = 100
    before: Count | None = None
    only: Literal["calls", "refusals"] | None = None


@frozen(kw_only=True)
class Timeline(Listing):
    """`rows` are oldest first. Send `next_cursor` as `before`; it is null at the run's start."""

    goal: str
    repository: str | None
    branch: str | None
    rows: tuple[Row, ...]


@frozen(kw_only=True)
class Story:
    """Each list holds the newest 50 at most, and `counts` says how many there were."""

    shows_nulls = True
    run: Run
    files: tuple[str, ...]
    commands: tuple[Row, ...]
    refused: tuple[Row, ...]
    questions: tuple[Row, ...]
    unapproved: tuple[Row, ...]
    counts: dict[str, int]
    final_message: str | None


async def _look(request: Request, run_id: str) -> tuple[Run, int]:
    return await request.do(
        lambda draft: (readable(draft, request.actor, Run, run_id), draft.head.seq)
    )


async def _backwards(
    request: Request, run_id: str, before: int, types: Sequence[str]
) -> AsyncGenerator[Happening]:
    database = request.node.database
    folder = Folder(await stories.steps_from(database, run_id, before, REACH))
    async with aclosing(stories.happenings(database, run_id, before, types, _PAGE)) as found:
        async for happening in found:
            if folded := folder.take(happening):
                yield folded
    for folded in folder.rest():
        yield folded


def _completed(draft: Draft, run: Run, rows: list[Row]) -> tuple[Row, ...]:
    """With what only the records know: names, and whether each steer arrived."""
    kinds: dict[str, Literal["person", "harness"]] = {"usr": "person", "hrn": "harness"}
    actors = {Actor(kinds.get(row.by[:3], "system"), row.by) for row in rows if not row.by_name}
    names = {actor.id: name_of(draft, actor) for actor in actors}
    delivered = {steer.seq: steer.delivered_at is not None for steer in run.steers}
    return tuple(
        evolve(row, by_name=row.by_name or names[row.by], delivered=delivered.get(row.seq))
        for row in rows
    )


@route("GET", "/v1/runs/<run_id>/timeline", EITHER, Timeline, query=TimelineQuery)
async def get_timeline(request: Request, run_id: str, query: TimelineQuery) -> Reply:
    """A run's calls, questions, messages and controls, one row for each."""
    run, head_seq = await _look(request, run_id)
    before = head_seq + 1 if query.before is None else query.before
    rows, has_more = list[Row](), False
    async with aclosing(
        _backwards(request, run_id, before, CALL_TYPES if query.only else TYPES)
    ) as found:
        async for happening in found:
            row = row_of(happening)
            if query.only == "refusals" and not row.refused:
                continue
            if has_more := len(rows) == min(query.limit, MAX_PAGE):
                break
            rows.append(row)
    rows.reverse()
    timeline = Timeline(
        goal=one_line(run.goal),
        repository=run.repository,
        branch=run.branch,
        rows=await request.do(lambda draft: _completed(draft, run, rows)),
        next_cursor=rows[0].seq if has_more else None,
        head_seq=head_seq,
    )
    return reply(to_json(timeline))


@route("GET", "/v1/runs/<run_id>/story", EITHER, Story)
async def get_story(request: Request, run_id: str) -> Reply:
    """What a run came to: files, commands, refusals, questions and its final message."""
    run, head_seq = await _look(request, run_id)
    summary, types = Summary(), (*CALL_TYPES, "question.ask")
    async with aclosing(_backwards(request, run_id, head_seq + 1, types)) as found:
        async for happening in found:
            summary.add(happening)
    lists = await request.do(
        lambda draft: {name: _completed(draft, run, rows) for name, rows in summary.rows.items()}
    )
    story = Story(
        run=run,
        files=tuple(sorted(list(summary.files)[:MOST_LISTED])),
        **lists,
        counts=summary.counts,
        final_message=run.summary or run.error,
    )
    return reply(to_json(story))

"""The appender against PostgreSQL."""

import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import asyncpg
import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from chips.core.admission import people
from chips.core.events.runs import MessagePost
from chips.core.log import SYSTEM, Actor, Entry, receipt_for
from chips.core.records.clock import Clock
from chips.core.records.workspace import Workspace
from chips.core.refusals import Forbidden, RateLimited, Unavailable
from chips.store.appender import SESSION, Appender
from chips.store.bridge import BadDatabase, open_database
from chips.store.migrations import MIGRATIONS, migrate
from chips.store.sql import QUERIES

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)


@asynccontextmanager
async def appenders(url, count=1):
    async with open_database(url) as database, trio.open_nursery() as nursery:
        await migrate(database)
        groups = []
        made = [Appender(database, lambda: NOON, groups.append) for _ in range(count)]
        for appender in made:
            nursery.start_soon(appender.run)
        yield database, groups, *made
        nursery.cancel_scope.cancel()


def post(text, space_id="spc", key=None):
    event = MessagePost(text=text, space_id=space_id, idempotency_key=key)
    return lambda draft: draft.append(SYSTEM, event)


def texts(links):
    return [link.entry.event.text for link in links]


async def all_of(*calls):
    """Start every call at once, and give each one's result or error."""
    results = {}

    async def run(index, appender, *args):
        try:
            results[index] = await appender.do(*args)
        except Exception as error:
            results[index] = error

    async with trio.open_nursery() as nursery:
        for index, call in enumerate(calls):
            nursery.start_soon(run, index, *call)
    return [results[index] for index in range(len(calls))]


async def test_jobs_that_are_queued_together_commit_together(database_url):
    async with appenders(database_url) as (_, groups, appender):
        entries = await all_of(*[(appender, post(str(n))) for n in range(50)])
    assert sorted(entry.seq for entry in entries) == list(range(1, 51))
    assert len(groups) <= 2


async def test_a_refused_or_poisonous_job_fails_alone(database_url):
    def refused(draft):
        post("undone")(draft)
        raise Forbidden("No.")

    async with appenders(database_url) as (database, groups, appender):
        jobs = post("one"), refused, post("poison", space_id="\0"), post("two")
        _, refusal, poison, _ = await all_of(*[(appender, job) for job in jobs])
        seqs = [row[0] for row in await database.fetch("SELECT seq FROM events ORDER BY seq")]
    assert isinstance(refusal, Forbidden)
    assert isinstance(poison, asyncpg.DataError)
    assert sorted(text for group in groups for text in texts(group)) == ["one", "two"]
    assert seqs == [1, 2]


async def test_a_caller_who_hangs_up_does_not_cancel_the_commit(database_url):
    async with appenders(database_url) as (_, groups, appender):
        with trio.CancelScope() as hung_up:
            hung_up.cancel()
            await appender.do(post("kept"))
        assert hung_up.cancelled_caught
        assert await appender.do(lambda draft: draft.head.seq) == 1
    assert texts(groups[0]) == ["kept"]


async def test_several_processes_keep_one_gapless_chain_and_one_use_of_a_key(database_url):
    def keyed(key):
        return lambda draft: (
            draft.find(Entry, receipt_for(SYSTEM, key)) or post(key, key=key)(draft)
        )

    async def write(appender):
        for number in range(30):
            await appender.do(keyed(f"shared {number}"))
            await appender.do(post("own"))

    async with appenders(database_url, 3) as (_, groups, *three), trio.open_nursery() as nursery:
        for appender in three:
            nursery.start_soon(write, appender)
    links = sorted((link for group in groups for link in group), key=lambda link: link.entry.seq)
    assert [link.entry.seq for link in links] == list(range(1, 121))
    assert [link.previous_hash for link in links[1:]] == [link.hash for link in links[:-1]]


async def test_a_read_sees_what_another_process_has_just_written(database_url):
    def look(draft):
        return draft.find(Workspace, Workspace.ID)

    async with appenders(database_url, 2) as (_, _, one, other):
        assert await other.do(look) is None
        assert await one.do(lambda draft: people.found(draft, "Owner"))
        assert await other.do(look)
        assert not await other.do(lambda draft: people.found(draft, "Usurper"))


async def test_a_fast_node_does_not_drag_the_others_clocks_along(database_url):
    async with appenders(database_url) as (database, _, appender), trio.open_nursery() as nursery:
        fast = Appender(database, lambda: NOON.replace(hour=13), lambda links: None)
        nursery.start_soon(fast.run)
        await fast.do(post("from a node whose clock is fast"))
        assert (await appender.do(post("next"))).ts.hour == 12
        [setback] = (await appender.do(lambda draft: draft.get(Clock, Clock.ID))).setbacks
        assert setback.seconds == 3600
        nursery.cancel_scope.cancel()


async def test_a_flood_is_bounded_and_does_not_delay_another_sender(database_url, monkeypatch):
    monkeypatch.setattr("chips.store.appender.MAX_GROUP", 4)
    monkeypatch.setattr("chips.store.appender.MAX_QUEUED_PER_SENDER", 40)
    async with open_database(database_url) as database, trio.open_nursery() as nursery:
        await migrate(database)
        appender = Appender(database, lambda: NOON, lambda links: None)
        for _ in range(40):
            nursery.start_soon(appender.do, post("flood"), "flooder")
        await wait_all_tasks_blocked()
        with pytest.raises(RateLimited):
            await appender.do(post("one too many"), "flooder")
        nursery.start_soon(appender.run)
        assert (await appender.do(post("decision"), "person")).seq == 2
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize(("name", "arguments"), [("append", 11), ("corrections", 3)])
async def test_plans_made_on_an_empty_database_suit_a_large_one(database_url, name, arguments):
    async with appenders(database_url) as (database, *_):
        connection = await database.connect(SESSION)
        await connection.execute(f"PREPARE plan AS {QUERIES[name]}")
        plan = await connection.fetch(f"EXPLAIN EXECUTE plan({', '.join(['NULL'] * arguments)})")
        connection.close()
    scans = re.findall(r"(?:Seq Scan on|Index Scan on|Scan using) (\w+)", str(plan))
    assert set(scans) == {"head_pkey", "records_pkey", "secrets_pkey", "a_key_is_used_once"}


async def test_the_log_refuses_to_be_rewritten(database_url):
    async with appenders(database_url) as (database, _, appender):
        await appender.do(lambda draft: draft.append(Actor("person", "usr"), MessagePost(text="")))
        for statement in ("UPDATE events SET body = ''", "DELETE FROM events"):
            with pytest.raises(asyncpg.RaiseError, match="append-only"):
                await database.execute(statement)


async def test_nodes_that_start_together_migrate_once(database_url):
    async with open_database(database_url) as database:
        async with trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(migrate, database)
        assert len(await database.fetch("SELECT FROM chips_schema")) == len(MIGRATIONS)


async def test_an_older_chips_refuses_a_newer_schema(database_url):
    async with open_database(database_url) as database:
        await migrate(database)
        await database.execute("INSERT INTO chips_schema VALUES (999)")
        with pytest.raises(BadDatabase, match="newer Chips"):
            await migrate(database)
        appender = Appender(database, lambda: NOON, lambda links: None)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(appender.run)
            with pytest.raises(Unavailable, match="newer Chips"):
                await appender.do(post("from a node that was away during the upgrade"))
            nursery.cancel_scope.cancel()


async def test_no_migration_runs_beneath_an_older_chips(database_url):
    async with appenders(database_url) as (database, _, appender):
        await appender.do(post("still serving"))
        await database.execute("DELETE FROM chips_schema WHERE version = $1", max(MIGRATIONS))
        with pytest.raises(BadDatabase, match="older Chips is still using"):
            await migrate(database)

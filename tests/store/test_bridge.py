import asyncpg
import pytest

from chips.store.bridge import open_database


async def test_queries_sent_ahead_keep_their_order_and_a_failure_is_never_missed(postgres):
    async with open_database(postgres.url) as database, database.connection() as connection:
        connection.send("CREATE TEMPORARY TABLE t AS SELECT 1 AS n")
        before = connection.send("SELECT sum(n) FROM t")
        connection.send("INSERT INTO t VALUES ($1)", 2)
        assert (await connection.fetch("SELECT sum(n) FROM t"))[0][0] == 3
        assert (await before())[0][0] == 1
        connection.send("SELECT 1 / 0")
        with pytest.raises(asyncpg.DivisionByZeroError):
            await connection.execute("COMMIT")

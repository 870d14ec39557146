"""Databases for tests, and plain SQL on them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import urlsplit

import asyncpg


def sql(url, statement, *args):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetch(statement, *args)
        finally:
            await connection.close()

    # In a thread of its own, so that it works whatever loop the caller is in.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(lambda: asyncio.run(run())).result()


class Postgres:
    def __init__(self, url):
        self.url = url
        self._numbers = count()

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        sql(self.url, f"CREATE DATABASE {name}")
        return self.url.replace(f"{urlsplit(self.url).path}?", f"/{name}?")

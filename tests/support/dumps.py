"""Everything in a database, to look for what must not be there."""

from tests.support.postgres import sql

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"


def everything_as_text(url):
    rows = " UNION ALL ".join(
        f"SELECT row::text FROM {name} AS row" for (name,) in sql(url, TABLES)
    )
    return "\n".join(text for (text,) in sql(url, rows))

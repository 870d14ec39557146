"""The routes, by subject. Importing a module adds its routes to the table."""

from chips.api.routes import (
    asks,
    audit,
    cost,
    harnesses,
    log,
    people,
    posting,
    push,
    reference,
    runs,
    spaces,
    status,
)

__all__ = [
    "asks",
    "audit",
    "cost",
    "harnesses",
    "log",
    "people",
    "posting",
    "push",
    "reference",
    "runs",
    "spaces",
    "status",
]

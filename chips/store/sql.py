"""The files under sql/: numbered migrations and named queries."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries sql/ inside the package, and a checkout keeps it beside.
DIRECTORY = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


def named_queries(file_name: str) -> dict[str, str]:
    text = (DIRECTORY / file_name).read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


QUERIES = named_queries("queries.sql")

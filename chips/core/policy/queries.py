"""Whether a database query only reads."""

import re

_LONGEST = 64 * 1024
# Dialects disagree on backslashes, dollar quotes and some comments, so none of those is admitted.
_TEXT = re.compile(r"""'[^'\\]*+'|"[^"\\]*+"|--[ \t][^\n'"]*+""")
_READING_START = re.compile(
    r"\s*+(?:$|\(*+(?:select|with|show|explain|describe|desc|values|table)\b"
    r"|pragma\s+(?:table_x?info|table_list|index_\w+|foreign_key_list|integrity_check)\b"
    r"|\.(?:tables|schema|indexes|headers|mode|dump)\b[^\n]*+$|\\(?:d[a-z]*|l)\+?(?: [\w.*]+)?$)",
    re.IGNORECASE,
)
_MORE_THAN_READING = re.compile(
    r"\b(?:insert|update|delete|merge|drop|truncate|alter|create|grant|revoke|into|call|exec"
    r"|execute|copy|attach|setval|nextval|set_config|load_\w+|(?:read|write)_?(?:file|text|blob)"
    r"|edit|dblink\w*|lo_\w+|pg_(?:terminate|cancel|reload|read|ls|drop|create|promote)\w*)\b"
    r"|.\\|\n\s*+\.",
    re.IGNORECASE,
)
_PLAIN_CHANGE = re.compile(
    r"""(?:^|[;(='"`])\s*+(?:(?:drop|alter|create|truncate)\s+"""
    r"(?:table|database|schema|index|view|user|keyspace)"
    r"|delete\s+from|insert\s+into|update\s+\S{1,200}\s+set|mutation\s*+\w*+\s*+[({])",
    re.IGNORECASE,
)


def only_reads(sql: str) -> bool:
    if len(sql) > _LONGEST:
        return False
    is_tricky = "$$" in sql or "/*" in sql or "#" in sql
    bare = sql if is_tricky else _TEXT.sub(" ", sql)
    statements = bare.split(";")
    return all(map(_READING_START.match, statements)) and not _MORE_THAN_READING.search(bare)


def plainly_changes(text: str) -> bool:
    """For text that may be no query at all."""
    return bool(_PLAIN_CHANGE.search(text[:_LONGEST]))

"""The kinds of caller that may send something."""

HARNESS = frozenset({"harness"})
PERSON = frozenset({"person"})
AUDITOR = frozenset({"auditor"})
EITHER = HARNESS | PERSON
CHIPS = frozenset[str]()

import pytest

from chips.core.catalog import EVENT_TYPES, table_of
from chips.core.catalog.row import never


def test_an_event_type_without_a_row_fails_at_start():
    rows = [row for name, row in EVENT_TYPES.items() if name != "run.cancel"]
    with pytest.raises(TypeError, match="RunCancel needs exactly one row"):
        table_of(rows)


def test_an_event_type_with_two_rows_fails_at_start():
    with pytest.raises(TypeError, match="RunCancel needs exactly one row"):
        table_of([*EVENT_TYPES.values(), EVENT_TYPES["run.cancel"]])


def test_what_nobody_may_send_is_never_admitted():
    assert {row.admit for row in EVENT_TYPES.values() if not row.senders} == {never}

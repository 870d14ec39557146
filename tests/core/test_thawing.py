import attrs
import pytest

from chips.core.catalog import EVENT_TYPES
from chips.core.records.cost import Tally
from chips.core.schema import bare, from_json
from chips.core.thawing import evolve
from chips.store.rows import CLASSES


def test_a_copy_is_as_attrs_would_make_it():
    old = Tally(harness_id="hrn", month="2027-01")
    new = evolve(old, open_asks=2)
    assert (type(new), new, old.open_asks) == (Tally, attrs.evolve(old, open_asks=2), 0)
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        new.open_asks = 3
    with pytest.raises(AttributeError):
        evolve(old, no_such_field=1)


def test_what_is_stored_gets_its_defaults_and_needs_the_rest():
    assert from_json(Tally, {"harness_id": "hrn", "later": 1}) == Tally(harness_id="hrn")
    with pytest.raises(KeyError):
        from_json(Tally, {})


def test_no_stored_class_counts_on_its_constructor():
    def check(hint):
        for inner in getattr(hint, "__args__", ()):
            check(inner)
        if attrs.has(hint):
            assert not hasattr(hint, "__attrs_post_init__"), hint
            for field in attrs.fields(hint):
                assert not (field.converter or field.validator), field
                check(bare(field.type))

    for cls in (*CLASSES.values(), *(row.cls for row in EVENT_TYPES.values())):
        check(cls)

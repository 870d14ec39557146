"""Another release's records are rebuilt, and a newer one's log is refused."""

import hashlib

import pytest

from chips.core.log import chain
from chips.store.bridge import BadDatabase
from tests.protocol.test_audit import tamper
from tests.support.servers import ThreadServer


def test_records_and_derived_columns_are_made_again_after_an_upgrade(fresh, tmp_path):
    harness = fresh.owner.register()
    asked = harness.ask(
        command="echo \U0001fa77 PASSWORD=hunter2 > x", preview={"body": "x" * 9000}
    )
    fresh.sql("UPDATE projections SET version = 'another'")
    with pytest.raises(BadDatabase, match="still using"):
        ThreadServer(fresh.database_url, tmp_path / "other").start()
    fresh.stop()
    fresh.sql(
        "UPDATE records SET body = '{}', search = 'stale' WHERE kind IN ('approval', 'tally')"
    )
    tamper(fresh, "UPDATE events SET brief = 'stale', milestone = NULL")
    fresh.start()
    assert fresh.owner.verify()["problem"] is None
    assert "hunter2" in harness.wait(asked["approval_id"], 0)["action"]["input"]["command"]


def test_an_unknown_type_of_event_is_named_and_not_called_altered(fresh):
    seq = fresh.owner.register().send("message.post", text="Hello")["seq"]
    (before, _), (_, body) = fresh.sql(
        "SELECT hash, body FROM events WHERE seq >= $1 ORDER BY seq", seq - 1
    )
    body = body.replace("message.post", "from.later")
    digest = hashlib.sha256(body.encode()).hexdigest()
    rewrite = (
        "UPDATE events SET type = 'from.later', body = $1, digest = $2, hash = $3 WHERE seq = $4"
    )
    tamper(fresh, rewrite, body, digest, chain(before, seq, digest), seq)
    assert "from.later, which a newer Chips wrote" in fresh.owner.verify()["problem"]
    fresh.stop()
    fresh.sql("UPDATE projections SET version = 'later'")
    with pytest.raises(BadDatabase, match=f"Event {seq} is a from.later.*Upgrade Chips"):
        fresh.start()

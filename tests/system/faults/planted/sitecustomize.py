"""Plants a bug in a server, from outside it. Python runs this when its folder is on PYTHONPATH."""

import os

import trio

from chips.api.node import Node
from chips.core.admission import asking
from chips.core.log import Entry
from chips.store import bridge


def acknowledges_before_the_disk():
    bridge._SETTINGS["synchronous_commit"] = "off"


def forgets_idempotency_keys():
    Entry.receipt = None


def leaves_expiry_to_a_slow_timer():
    expire = Node._expire

    async def expire_late(node, ask_ids):
        await trio.sleep(0.2)
        return await expire(node, ask_ids)

    Node._expire = expire_late
    asking.is_open = lambda draft, ask: ask.state == "pending"


globals()[os.environ["PLANTED_BUG"]]()

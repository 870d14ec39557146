"""Gives a server a clock that can jump, and perhaps a bug. Python runs this from PYTHONPATH."""

import mmap
import os
import struct
from datetime import datetime, timedelta

import trio

from chips.api import node as node_module
from chips.api.preparing import Preparer
from chips.core.admission import asking
from chips.core.log import Entry
from chips.store import bridge


def acknowledges_before_the_disk():
    bridge._SETTINGS["synchronous_commit"] = "off"


def forgets_idempotency_keys():
    Entry.receipt = None


def leaves_expiry_to_a_slow_timer():
    expire = Preparer.expire

    async def expire_late(preparer, ask_ids):
        await trio.sleep(0.2)
        return await expire(preparer, ask_ids)

    Preparer.expire = expire_late
    asking.is_open = lambda draft, ask: ask.state == "pending"


class JumpingClock:
    offset = mmap.mmap(os.open(os.environ["CLOCK_FILE"], os.O_RDWR), 8)

    @classmethod
    def now(cls, zone):
        return datetime.now(zone) + timedelta(seconds=struct.unpack("d", cls.offset)[0])


node_module.datetime = JumpingClock
if bug := os.environ["PLANTED_BUG"]:
    globals()[bug]()

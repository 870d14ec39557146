"""All that `chips.client` offers."""

from chips.client.answers import Approval, Reply
from chips.client.connection import Connection
from chips.client.errors import AlreadyRan, Denied, Expired, Failure, Refused, Stopped, Unreachable
from chips.client.gating import gate
from chips.client.runs import AsyncRun, Run

__all__ = [
    "AlreadyRan",
    "Approval",
    "AsyncRun",
    "Connection",
    "Denied",
    "Expired",
    "Failure",
    "Refused",
    "Reply",
    "Run",
    "Stopped",
    "Unreachable",
    "gate",
]

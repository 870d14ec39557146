"""What Prometheus can read from one process."""

import os
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, generate_latest

from chips.live.expiry import Expiry
from chips.live.fanout import ACCESS, Fanout
from chips.live.tail import Tail
from chips.store.appender import Appender


class Metrics:
    """Workers share a port, so each labels its series with its process id."""

    def __init__(self, appender: Appender, tail: Tail, fanout: Fanout, expiry: Expiry) -> None:
        self._registry = CollectorRegistry()
        self._worker = str(os.getpid())
        ProcessCollector(registry=self._registry)
        labels = ("worker", "route", "status")
        self._requests = Counter(
            "chips_requests", "Requests answered.", labels, registry=self._registry
        )
        self._seconds = Counter(
            "chips_request_seconds", "Time spent answering them.", labels, registry=self._registry
        )
        self._series: dict[tuple[str, int], tuple[Counter, Counter]] = {}
        self._gauge("chips_head_seq", "The last event that this process saw.", lambda: tail.seq)
        self._gauge("chips_open_asks", "Asks that await an answer.", lambda: expiry.open_asks)
        self._gauge("chips_waits", "Parked waits on asks.", lambda: fanout.subscribers(ACCESS))
        self._gauge("chips_queued", "Jobs queued for the appender.", lambda: appender.queued)

    def _gauge(self, name: str, meaning: str, read: Callable[[], int]) -> None:
        gauge = Gauge(name, meaning, ("worker",), registry=self._registry)
        gauge.labels(self._worker).set_function(read)

    def count(self, route: str, status: int, seconds: float) -> None:
        if (route, status) not in self._series:
            labels = self._worker, route, status
            self._series[route, status] = (
                self._requests.labels(*labels),
                self._seconds.labels(*labels),
            )
        requests, total_seconds = self._series[route, status]
        requests.inc()
        total_seconds.inc(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)

"""What Prometheus can read from one process."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from chips.live.expiry import Expiry
from chips.live.fanout import ACCESS, Fanout
from chips.live.tail import Tail
from chips.store.appender import Appender

_COUNTERS = {
    "chips_requests": "Requests answered.",
    "chips_request_seconds": "Time spent answering them.",
}


class Metrics(Collector):
    """Workers share a port, so each labels its series with its process id."""

    def __init__(self, appender: Appender, tail: Tail, fanout: Fanout, expiry: Expiry) -> None:
        self._registry = CollectorRegistry()
        self._worker = str(os.getpid())
        ProcessCollector(registry=self._registry)
        # Plain numbers: the library's counters take a lock each, which no request should pay for.
        self._totals = defaultdict[tuple[str, int], list[float]](lambda: [0, 0])
        self._registry.register(self)
        self._gauge("chips_head_seq", "The last event that this process saw.", lambda: tail.seq)
        self._gauge("chips_open_asks", "Asks that await an answer.", lambda: expiry.open_asks)
        self._gauge("chips_waits", "Parked waits on asks.", lambda: fanout.subscribers(ACCESS))
        self._gauge("chips_queued", "Jobs queued for the appender.", lambda: appender.queued)

    def _gauge(self, name: str, meaning: str, read: Callable[[], int]) -> None:
        gauge = Gauge(name, meaning, ("worker",), registry=self._registry)
        gauge.labels(self._worker).set_function(read)

    def count(self, route: str, status: int, seconds: float) -> None:
        totals = self._totals[route, status]
        totals[0] += 1
        totals[1] += seconds

    def collect(self) -> Iterator[CounterMetricFamily]:
        for index, (name, meaning) in enumerate(_COUNTERS.items()):
            family = CounterMetricFamily(name, meaning, labels=("worker", "route", "status"))
            for (route, status), totals in self._totals.items():
                family.add_metric((self._worker, route, str(status)), totals[index])
            yield family

    def render(self) -> bytes:
        return generate_latest(self._registry)

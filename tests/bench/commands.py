"""Times a `chips` command as a person would run it."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

import psutil

from tests.support.callers import in_background


class Cost(NamedTuple):
    ms: float
    command_mb: float
    server_mb: float


def time_command(server, *arguments):
    """It must succeed. The peaks of memory are sampled every 20 ms."""
    command = [sys.executable, "-m", "chips", *map(str, arguments)]
    with tempfile.TemporaryFile() as errors:
        started = perf_counter()
        process = subprocess.Popen(
            command,
            env=server.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        peaks = {psutil.Process(pid): 0 for pid in (process.pid, server.process.pid)}
        ended = in_background(lambda: (process.wait(), perf_counter()))
        while not ended.done():
            with suppress(psutil.NoSuchProcess, TimeoutError):
                for each, peak in peaks.items():
                    peaks[each] = max(peak, each.memory_info().rss / 1e6)
                ended.result(0.02)
        status, finished = ended.result()
        errors.seek(0)
        assert status == 0, (arguments, errors.read().decode())
    return Cost(1000 * (finished - started), *peaks.values())

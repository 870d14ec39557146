"""How often policy asks about harmless commands, and how long it takes to judge one."""

from functools import partial
from statistics import median
from timeit import repeat

from tests.bench.report import figure, p99, table
from tests.core.policy.judging import decision_on, labelled


def measure(bench):
    rows = []
    for name in ("typical", "fresh", "unseen"):
        listed = labelled(f"{name}_commands.txt")
        harmless = [command for label, command in listed if label == "harmless"]
        asked = sum(decision_on(command) != "allow" for command in harmless)
        times = [
            1000 * median(repeat(partial(decision_on, command), number=1, repeat=3 * bench.rounds))
            for _, command in listed
        ]
        rows.append(
            [name, f"{asked} of {len(harmless)}", f"{median(times):.3f}", figure(p99(times))]
        )
    header = ["Batch", "Harmless ones that ask", "Median, ms", "p99, ms"]
    table("Policy", "Reading and judging a command at level 1, in process.", header, rows)

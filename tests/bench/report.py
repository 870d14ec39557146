"""Markdown goes to stdout, and progress to stderr."""

import math
import sys
from statistics import median


def progress(text):
    print(f"… {text}", file=sys.stderr, flush=True)


def figure(value):
    """Three significant digits at most: the noise is larger than a fourth."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def with_range(values):
    return f"{figure(median(values))} ({figure(min(values))} to {figure(max(values))})"


def p99(values):
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


def pooled(rounds):
    return [sample for samples in rounds for sample in samples]


def table(title, method, header, rows):
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    print(f"### {title}\n\n{method}\n")
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)

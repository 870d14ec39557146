"""How often policy asks, and how long it takes to judge a command.

`python -m tests.bench.policy FILE...` measures files of JSON lines. A row has a `command` and
perhaps a `cwd`. Rows with the `label` "destructive" must ask at level 2, and those with
"not a read" at level 1. Rows with no label are taken as one agent's work, oldest first.
"""

import json
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import click

from tests.bench.report import figure, p99, table
from tests.core.policy.judging import PROJECT, decision_on, labelled, verdict_on

LEVEL_THAT_MUST_ASK = {"destructive": 2, "not a read": 1}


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


def cards_among(rows, level, always=False):
    """With `always`, each card's default standing answer holds from then on."""
    cards, standing = [], ()
    for row in rows:
        verdict = verdict_on(row["command"], level, cwd=row.get("cwd", PROJECT), standing=standing)
        if verdict.decision != "allow":
            cards.append((row, verdict))
            standing += verdict.rules if always else ()
    return cards


def report(what, cards, rows, show):
    click.echo(f"{what}: {len(cards)} of {len(rows)}, {len(cards) / len(rows):.1%}")
    for row, verdict in cards if show else ():
        click.echo(f"    {row['command'][:150]!r}  {verdict.reason if verdict else ''}")


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--show", is_flag=True, help="List the cards under Always, and what was missed.")
def main(files, show):
    by_label = defaultdict(list)
    for file in files:
        for row in map(json.loads, file.read_text(encoding="utf-8-sig").splitlines()):
            by_label[row.get("label")].append(row)
    if work := by_label[None]:
        cards = cards_among(work, 2)
        passes = repeat(partial(cards_among, work, 2), number=1, repeat=3, timer=time.process_time)
        click.echo(f"CPU time a command, best of 3 passes: {min(passes) / len(work) * 1e3:.3f} ms")
        report("Cards at level 2", cards, work, False)
        report("When each is answered with Always", cards_among(work, 2, always=True), work, show)
    for label, level in LEVEL_THAT_MUST_ASK.items():
        if rows := by_label[label]:
            held = {id(row) for row, _ in cards_among(rows, level)}
            missed = [(row, None) for row in rows if id(row) not in held]
            report(f"Labelled {label}, and allowed at level {level}", missed, rows, show)


if __name__ == "__main__":
    main()

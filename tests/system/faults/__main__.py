"""Runs three nodes under load and faults, then checks the history. It needs root."""

import shutil
import sys
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import click

from tests.system.faults.checker import CHECKS, violations
from tests.system.faults.deployment import deployment
from tests.system.faults.ordeal import ordeal, tally


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--faults", type=click.IntRange(min=1), default=200)
@click.option("--seed", type=int, default=1)
def main(faults, seed):
    directory, numbers = Path(mkdtemp(prefix="chips-faults-")), count(1)
    click.echo(f"The nodes' logs are in {directory}, and stay there if a check fails.", err=True)

    def announce(name):
        click.echo(f"{next(numbers)}/{faults} {name}", err=True)

    with deployment(directory, replicated=True) as running:
        history = ordeal(running, seed, faults, announce=announce)
    for name, number in [*sorted(Counter(history.faults).items()), *tally(history).items()]:
        click.echo(f"{number:8,} {name.replace('_', ' ')}")
    found = violations(history)
    for check in CHECKS:
        click.echo(
            f"{'FAILS' if check in found else 'holds':>8} {check.__name__.replace('_', ' ')}"
        )
        for instance in found.get(check, [])[:5]:
            click.echo(f"         {instance}")
    if found:
        sys.exit(1)
    shutil.rmtree(directory)


if __name__ == "__main__":
    main(prog_name="python -m tests.system.faults")

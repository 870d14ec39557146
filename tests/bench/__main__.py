"""Measures Chips beside its peers, on loopback, and prints Markdown. The whole takes 25 minutes.

\b
cycles   ask, wait and decide, at 32 clients
wake     from a decision to the parked wait's answer
appends  durable appends, at 64 clients
parked   what a crowd of parked waits costs
log      a large log against a nearly empty one
routes   every route, screen and command, at usual and ten times usual size
hook     what an allowed call costs the agent
client   what an allowed call costs a Python agent
policy   how often it asks, and how long it takes to judge
"""

import os
import platform
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import click
import platformdirs

from chips.server.cluster import private_cluster
from chips.server.sockets import raise_open_file_limit
from tests.bench import beside, hook, large_log, parked, policy, python_client, routes
from tests.bench.systems import SYSTEMS
from tests.support.postgres import Postgres, sql

ALONE = {
    "parked": parked,
    "log": large_log,
    "routes": routes,
    "hook": hook,
    "client": python_client,
    "policy": policy,
}
MEASURES = (*beside.MEASURES, *ALONE)
_POSITIVE = click.IntRange(min=1)


def _some_of(flag, short, name, choices):
    return click.option(
        flag, short, name, type=click.Choice(choices), multiple=True, default=choices,
        show_default="all", help="May be repeated.",
    )  # fmt: skip


@click.command(help=__doc__, context_settings={"show_default": True})
@_some_of("--measure", "-m", "measures", MEASURES)
@_some_of("--system", "-s", "systems", tuple(SYSTEMS))
@click.option("--rounds", type=_POSITIVE, default=5, help="Turns that each system gets.")
@click.option("--seconds", type=click.FloatRange(min=0.1), default=4, help="Of load, each turn.")
@click.option("--samples", type=_POSITIVE, default=100, help="Wakes, each turn.")
@click.option("--waits", type=_POSITIVE, default=10_000, help="For `parked`.")
@click.option("--events", type=_POSITIVE, default=1_000_000, help="For `log`.")
@click.option("--usual-events", type=_POSITIVE, default=10_000, help="For `routes`.")
@click.option("--match", default="", help="Only rows of `log` and `routes` that hold this text.")
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Write an SVG here.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("chips-bench"),
    help="Keeps the peers and the built logs. The databases run here too, so use a real disk.",
)
def main(**options):
    raise_open_file_limit()
    options["cache"].mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(prefix="run-", dir=options["cache"]) as scratch,
        private_cluster(Path(scratch) / "postgres") as url,
    ):
        bench = SimpleNamespace(**options, scratch=Path(scratch), postgres=Postgres(url))
        version, fsync = (sql(url, f"SHOW {name}")[0][0] for name in ("server_version", "fsync"))
        print(
            f"{os.cpu_count()} {platform.machine()} cores for client, server and database together."
            f" Python {platform.python_version()}, PostgreSQL {version.split()[0]},"
            f" fsync {fsync}.\n"
        )
        if set(beside.MEASURES) & set(bench.measures):
            beside.measure(bench)
        for name, module in ALONE.items():
            if name in bench.measures:
                module.measure(bench)


if __name__ == "__main__":
    main(prog_name="python -m tests.bench")

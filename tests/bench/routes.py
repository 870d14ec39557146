"""Routes, screens and commands in a workspace of usual size, and in one ten times as large."""

from contextlib import ExitStack
from functools import partial
from statistics import median

from tests.bench import screens, trials
from tests.bench.client import request
from tests.bench.commands import time_command
from tests.bench.errands import Errands
from tests.bench.receiver import push_receiver
from tests.bench.report import figure, pooled, progress, table
from tests.bench.workspaces import Size, kept_cluster, serving_a_copy

_SAMPLES = 5
_ROUNDS_OF_COMMANDS = 3


def measure(bench):
    failures = []
    with ExitStack() as stack:
        cluster_url, both = stack.enter_context(kept_cluster(bench)), []
        push_url = stack.enter_context(push_receiver())
        for scale in (1, 10):
            size = Size(bench.usual_events * scale, harnesses=5 * scale, people=3 * scale)
            server = stack.enter_context(
                serving_a_copy(bench, cluster_url, size, f"--push-host={push_url}")
            )
            both.append(Errands(server, scale, push_url))

        def rows(timers_of, rounds):
            """A row for each title that `timers_of` gives, with the two sizes taking turns."""
            usual, large = map(timers_of, both)
            for title in usual:
                if bench.match.lower() not in title.lower():
                    continue
                try:
                    turns = [(usual[title](), large[title]()) for _ in range(rounds)]
                except AssertionError as error:
                    failures.append(f"{title} failed: {str(error)[-400:]}")
                    yield [f"`{title}`", "failed", "", ""]
                    continue
                small, big = (median(pooled(size)) for size in zip(*turns, strict=True))
                yield [f"`{title}`", figure(small), figure(big), f"{big / small:.1f}x"]

        progress("Timing routes, screens and commands")
        reads = list(rows(_reads, bench.rounds))
        with screens.phones() as timers_of_phone:
            drawn = list(rows(timers_of_phone, bench.rounds))
        commands = list(rows(_commands, min(bench.rounds, _ROUNDS_OF_COMMANDS)))
        commands += rows(partial(_restore, bench), 1)
        writes = list(rows(_writes, bench.rounds))

    table(
        "Routes",
        f"Median milliseconds. Usual is {bench.usual_events:,} events, 5 harnesses, 3 people,"
        " 10 open asks, 10 rules, an edit of 20 lines and a command of 3 parts.",
        ["Route", "Usual", "Ten times", "Ratio"],
        reads + writes,
    )
    table(
        "Screens",
        "Median milliseconds from a tap to the screen drawn with its content, in the same two"
        " workspaces. Chromium shares the cores, and has the app's files already.",
        ["Screen", "Usual", "Ten times", "Ratio"],
        drawn,
    )
    table(
        "Commands",
        "Median milliseconds from start to exit, in the same two workspaces. Commands that wait"
        " for a person, or that touch a harness's settings or the system's services, are left out.",
        ["Command", "Usual", "Ten times", "Ratio"],
        commands,
    )
    if failures:
        raise SystemExit("\n".join(failures))


def _time(errands, make_request):
    return trials.run(trials.latencies(errands.server.port, make_request, _SAMPLES))


def _reads(errands):
    targets = {title: f"/v1{target}" for title, target in errands.reads().items()}
    targets |= {"/": "/", "/openapi.json": "/openapi.json"}
    return {
        f"GET {title}": partial(_time, errands, partial(request, errands.owner, "GET", target))
        for title, target in targets.items()
    }


def _writes(errands):
    def make(method, prepare):
        caller, target, fields = prepare()
        return request(caller, method, f"/v1{target}", fields)

    return {
        title: partial(_time, errands, partial(make, title.split()[0], prepare))
        for title, prepare in errands.writes().items()
    }


def _commands(errands):
    def time(title, prepare):
        return [time_command(errands.server, *title.split(), *prepare()).ms]

    return {
        f"chips {title}": partial(time, title, how) for title, how in errands.commands().items()
    }


def _restore(bench, errands):
    def time():
        server, file = errands.server, errands.server.home / "to-restore"
        server.command("backup", file, f"--database-url={server.database_url}", check=True)
        empty = f"--database-url={bench.postgres.new_database()}"
        return [time_command(server, "restore", file, empty).ms]

    return {"chips restore": time}

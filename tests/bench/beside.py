"""Chips beside its peers and its HTTP stack: cycles, wakes and appends."""

from contextlib import ExitStack
from functools import partial
from statistics import median

from tests.bench import chart, trials
from tests.bench.report import figure, p99, pooled, progress, table, with_range
from tests.bench.systems import PEERS, SYSTEMS

MEASURES = ("cycles", "wake", "appends")
_TAKE_APPENDS = ("chips", "chips-workers", "ceiling")
_CHARTED = ("chips", *PEERS)


def measure(bench):
    names = [name for name in SYSTEMS if name in bench.systems]
    if not {"cycles", "wake"} & set(bench.measures):
        names = [name for name in names if name in _TAKE_APPENDS]
    with ExitStack() as stack:
        systems = {name: stack.enter_context(SYSTEMS[name][1](bench)) for name in names}
        for name, system in systems.items():
            progress(f"{name} is process {system.pids[0]}")
        panels = []
        if "cycles" in bench.measures:
            panels.append(
                ("Cycles per second", "32 clients; more is better", _cycles(bench, systems))
            )
        if "wake" in bench.measures:
            panels.append(("Decision to wake, ms", "median; less is better", _wake(bench, systems)))
        if "appends" in bench.measures:
            _appends(bench, {name: systems[name] for name in names if name in _TAKE_APPENDS})
    if bench.chart and panels:
        shown = [name for name in names if name in _CHARTED] or names
        bench.chart.write_text(
            chart.draw([(*words, {_title(n): by[n] for n in shown}) for *words, by in panels])
        )


def _title(name):
    return SYSTEMS[name][0]


def _against_peers(values, name, best):
    peers = [values[peer] for peer in PEERS if peer in values]
    return f"{values[name] / best(peers):.2f}x" if peers else ""


def _rates(bench, systems, trial):
    progress(f"Timing {trial.__name__}")
    timed, warm_up = partial(trial, seconds=bench.seconds), partial(trial, seconds=1)
    found = trials.in_turns(bench.rounds, systems, timed, warm_up)
    rates = {name: [each.per_second for each in found[name]] for name in found}
    costs = {name: figure(median(each.cpu_ms for each in found[name])) for name in found}
    return rates, {name: median(rates[name]) for name in rates}, costs


def _rounds(bench):
    return (
        f"The median of {bench.rounds} rounds of {bench.seconds:g} s, with the range."
        " CPU is the server's own, without PostgreSQL's."
    )


def _cycles(bench, systems):
    rates, medians, costs = _rates(bench, systems, trials.cycles)
    table(
        "Ask, wait, decide",
        f"{trials.CYCLE_CLIENTS} clients. {_rounds(bench)} With `?wait=` the person also follows"
        " the log, to learn that an ask has landed.",
        ["System", "Cycles per second", "Against the best peer", "CPU per cycle, ms"],
        [
            [_title(name), with_range(rates[name]), _against_peers(medians, name, max), costs[name]]
            for name in systems
        ],
    )
    return medians


def _appends(bench, systems):
    rates, medians, costs = _rates(bench, systems, trials.appends)
    ceiling = medians.get("ceiling")
    table(
        "Durable appends",
        f"{trials.APPEND_CLIENTS} clients. {_rounds(bench)}",
        ["System", "Appends per second", "Of the ceiling", "CPU per append, ms"],
        [
            [
                _title(name),
                with_range(rates[name]),
                f"{medians[name] / ceiling:.0%}" if ceiling else "",
                costs[name],
            ]
            for name in systems
        ],
    )


def _wake(bench, systems):
    progress("Timing wakes")
    timed, warm_up = partial(trials.wakes, samples=bench.samples), partial(trials.wakes, samples=12)
    found = trials.in_turns(bench.rounds, systems, timed, warm_up)
    asks = {name: median(each.ask_ms for each in pooled(found[name])) for name in found}
    wakes = {name: [each.wake_ms for each in pooled(found[name])] for name in found}
    medians = {name: median(wakes[name]) for name in wakes}
    worst = {name: p99(wakes[name]) for name in wakes}
    table(
        "Decision to wake",
        f"Milliseconds from sending a decision to the parked wait's answer, one cycle at a time,"
        f" in {bench.rounds} rounds of {bench.samples}.",
        [
            "System",
            "Median",
            "Against the best peer",
            "p99",
            "Against the best peer",
            "Ask, median",
        ],
        [
            [
                _title(name),
                *(figure(medians[name]), _against_peers(medians, name, min)),
                *(figure(worst[name]), _against_peers(worst, name, min)),
                "" if systems[name].asks_and_waits else figure(asks[name]),
            ]
            for name in systems
        ],
    )
    return medians

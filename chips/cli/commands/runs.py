"""`chips runs`: what the agents are doing, and the controls on it."""

import click

from chips.cli.device import Client, Record, find
from chips.cli.listing import ListsByDefault, filters, harness_option, show_list, space_option
from chips.cli.terminal.output import (
    ago,
    details,
    json_option,
    local_time,
    money,
    note,
    print_json,
    say,
)
from chips.cli.terminal.story import print_story, print_timeline
from chips.core.ids import read_id
from chips.core.text import one_line

STATES = ("open", "running", "waiting", "paused", "done", "failed", "cancelled")

run_argument = click.argument("typed", metavar="RUN")
_reason_option = click.option("--reason", help="Kept in the log.")


def run_id(client: Client, typed: str) -> str:
    """A run's id; the end of a recent run's id; or a harness's name, for its one open run."""
    if whole := read_id(typed.strip(), "run"):
        return whole
    recent = {run["run_id"]: {**run, "harness_name": None} for run in client.items("/runs", 1000)}
    recent |= {run["run_id"]: run for run in client.items("/runs", state="open")}
    found = find("run", typed, list(recent.values()), "run_id", "harness_name", "chips runs")
    return str(found["run_id"])


def run_cost(run: Record) -> str:
    if run["cost_usd"] is None:
        return "unpriced" if run["unpriced"] else ""
    return money(run["cost_usd"]) + ("+" if run["unpriced"] else "")


@click.group(cls=ListsByDefault)
def runs() -> None:
    """List, pause, resume, steer and stop runs.

    RUN is a run's id, its last six or more characters, or the name of a harness with one open run.
    """


@runs.command("list")
@click.option("--state", type=click.Choice(STATES, case_sensitive=False))
@harness_option
@space_option
@click.option("--search", metavar="TEXT", help="Only runs whose goal holds this.")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=50, show_default=True)
@json_option
def list_runs(
    state: str | None,
    harness: str | None,
    space: str | None,
    search: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """The newest runs."""
    client = Client.load()
    only = filters(client, harness, space)
    found = list(client.items("/runs", limit + 1, state=state, q=search, **only))
    headings = ("Id", "Harness", "Project", "State", "Started", "Cost", "Goal")
    show_list(found[:limit], as_json, headings, _row, "No runs.")
    if len(found) > limit:
        note(f"These are the newest {limit}. For more, give --limit.")


def _row(run: Record) -> tuple[str, ...]:
    when, goal = ago(run["started_at"]), one_line(run["goal"])
    project = " on ".join(filter(None, [run["repository"] or run["space_title"], run["branch"]]))
    state = f"{run['state']}, {run['unapproved']} unapproved" if run["unapproved"] else run["state"]
    return run["run_id"], run["harness_name"], project, state, when, run_cost(run), goal


@runs.command()
@run_argument
@json_option
def show(typed: str, as_json: bool) -> None:
    """One run: what it changed, ran and was refused, what it cost, and how it ended."""
    client = Client.load()
    story = client.get(f"/runs/{run_id(client, typed)}/story")
    run = story["run"]
    if as_json:
        return print_json(run | {"story": {name: story[name] for name in story if name != "run"}})
    tokens = f"{run['input_tokens']:,} in, {run['output_tokens']:,} out"
    details(
        [
            ("Run", run["run_id"]),
            ("Harness", run["harness_name"]),
            ("Space", run["space_title"]),
            ("Goal", run["goal"]),
            ("Repository", run["repository"]),
            ("Branch", run["branch"]),
            ("State", run["state"]),
            ("Doing", None if run["ended_at"] else run["verb_phrase"]),
            *(("Plan", step["title"]) for step in run["plan"] or ()),
            *(("Waits on", ask) for ask in run["open_asks"]),
            *(("Steered", steer["text"]) for steer in run["steers"]),
            ("Started", local_time(run["started_at"])),
            ("Ended", run["ended_at"] and local_time(run["ended_at"])),
            ("Tokens", tokens if run["input_tokens"] or run["output_tokens"] else None),
            ("Cost", run_cost(run)),
            ("Timeline", f"chips runs timeline {run['run_id']}"),
        ]
    )
    return print_story(story)


@runs.command()
@run_argument
@click.option("--refusals", is_flag=True, help="Only the calls that were refused.")
@json_option
def timeline(typed: str, refusals: bool, as_json: bool) -> None:
    """A run from its start, with one row for each call."""
    client = Client.load()
    path, only = f"/runs/{run_id(client, typed)}/timeline", "refusals" if refusals else None
    pages = [client.get(path, limit=1000, only=only)]
    while pages[-1]["next_cursor"]:
        pages.append(client.get(path, limit=1000, only=only, before=pages[-1]["next_cursor"]))
    rows = [row for page in reversed(pages) for row in page["rows"]]
    return print_json(rows) if as_json else print_timeline(rows)


def _control(typed: str, event_type: str, done: str, **fields: str | None) -> None:
    client = Client.load()
    identifier = run_id(client, typed)
    client.send(event_type, run_id=identifier, **fields)
    say(done.format(identifier))


@runs.command()
@run_argument
@_reason_option
def pause(typed: str, reason: str | None) -> None:
    """Hold a run: each action waits for a person until it is resumed."""
    _control(typed, "run.pause", "Paused {}.", reason=reason)


@runs.command()
@run_argument
@_reason_option
def resume(typed: str, reason: str | None) -> None:
    """Let a paused run go on, or let a stopped run's agent work again."""
    client = Client.load()
    run = client.get(f"/runs/{run_id(client, typed)}")
    if run["state"] == "cancelled":
        client.send("stop.lifted", ended_run_id=run["run_id"], space_id=run["space_id"])
        say(f"{run['harness_name']} may work again, in a new run.")
    else:
        _control(run["run_id"], "run.resume", "Resumed {}.", reason=reason)


@runs.command()
@run_argument
@click.argument("text", nargs=-1, required=True)
@click.option("--mode", type=click.Choice(["steer", "followup", "interrupt"]), default="steer")
def steer(typed: str, text: tuple[str, ...], mode: str) -> None:
    """Tell a running agent something."""
    _control(typed, "run.steer", "Sent to {}.", text=" ".join(text), mode=mode)


@runs.command()
@run_argument
@_reason_option
def stop(typed: str, reason: str | None) -> None:
    """End a run, and deny its open asks."""
    _control(typed, "run.cancel", "Stopped {}.", reason=reason)

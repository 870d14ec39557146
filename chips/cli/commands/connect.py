"""`chips connect`."""

import os
import sys
from pathlib import Path

import click

from chips.cli.durations import Duration
from chips.cli.terminal.output import note, say, span
from chips.client.connection import VARIABLES
from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.hooks.harnesses.known import names, setup_of
from chips.hooks.harnesses.setup import Setup
from chips.install import checks, connecting, registration, system_account
from chips.install.registration import NOT_PAIRED, Sponsor, Wishes

_LEVELS = (
    "every tool call asks",
    "reads run, and everything else asks",
    "reads and routine work run, and everything else asks",
    "everything runs but what a rule holds back, or Chips cannot read",
)


@click.command()
@click.argument("harness", type=click.Choice([*names(), "custom"], case_sensitive=False))
@click.option("--name", help="What cards call it. Required for custom.")
@click.option("--space", help="Work in this space, rather than one of its own for each repository.")
@click.option("--level", type=click.IntRange(0, 3), help="How much it may do without asking.")
@click.option("--expires-in", type=Duration(), help="How long asks last. [default: 8h]")
@click.option("--url", help="A Chips on another machine. Goes with --code.")
@click.option("--code", help="A code from `chips pair`. No device key comes to this machine.")
@click.option(
    "--certfile",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Trust this certificate for --url.",
)
@click.option("--managed", is_flag=True, help="As root: put the hooks out of the agent's reach.")
def connect(
    harness: str,
    name: str | None,
    space: str | None,
    level: int | None,
    expires_in: int | None,
    url: str | None,
    code: str | None,
    certfile: str | None,
    managed: bool,
) -> None:
    """Put an agent under Chips's supervision.

    Exits 1 if the agent is not protected at the end. For custom, it prints the four variables that
    a hook or script needs:

    eval "$(chips connect custom --name deploy)"
    """
    if bool(url) != bool(code):
        raise click.UsageError("--url and --code go together. `chips pair` shows both.")
    if harness == "custom" and not name:
        raise click.UsageError("Give the harness a name: chips connect custom --name NAME")
    if harness == "custom" and (expires_in or managed):
        raise click.UsageError("A custom harness has no hooks, and gives expires_in with each ask.")
    if managed:
        system_account.require_root()
        if system_account.CHIPS_HOME.exists():
            os.environ.setdefault("CHIPS_HOME", str(system_account.CHIPS_HOME))
    sponsor = registration.by_code(url, code, certfile) if url and code else _this_terminal()
    wishes = Wishes(name, space, level)
    if harness == "custom":
        _print_variables(sponsor, wishes)
    else:
        _install(setup_of(harness), sponsor, wishes, expires_in, managed)


def _this_terminal() -> Sponsor | None:
    if not Path(chips_home(), "logins.json").exists():
        return None
    from chips.cli.device import Client

    client = Client.load()
    return Sponsor(client.url, client.certfile, lambda body: client.post("/connections", body))


def _print_variables(sponsor: Sponsor | None, wishes: Wishes) -> None:
    if not sponsor:
        raise Failure(NOT_PAIRED)
    fields = registration.register(sponsor, wishes)
    for name, variable in VARIABLES.items():
        quoted = fields[name].replace("'", "'\\''")
        click.echo(f"export {variable}='{quoted}'")


def _install(
    setup: Setup, sponsor: Sponsor | None, wishes: Wishes, expires_in: int | None, managed: bool
) -> None:
    title = setup.harness.title
    if not managed and checks.is_connected(setup, managed=True):
        how = f"sudo chips connect {setup.harness.name} --managed"
        raise Failure(f"{title} has managed hooks on this machine. To change them: {how}")
    try:
        done = connecting.connect(setup, sponsor, wishes, expires_in, managed)
    except Failure as failure:
        raise Failure(f"{failure} Nothing was changed.") from None
    chips = done.chips
    faults = [each for each in checks.findings_on(setup, managed) if each.status == "fault"]
    if faults:
        say(f"{title} is NOT protected yet. Its hooks are written, but:", bold=True, fg="red")
        for each in faults:
            note(f"  {each.what} {each.fix}")
        sys.exit(1)
    already = "already " * (not done.anything_changed)
    whose = f", for {chips.fields['person']}" if "person" in chips.fields else ""
    say(f"{title} is {already}connected to {chips.url}{whose}.", bold=True)
    level = chips.request("GET", f"/harnesses/{chips.harness_id}")["policy"]["autonomy"]
    prompts = " Its own prompts become cards too." if setup.forwards_its_prompts else ""
    say(f"Level {level}: {_LEVELS[level]}.{prompts}")
    waits = span(chips.fields["expires_in"])
    say(f"Its hooks are in {done.files[0]}, and an ask waits {waits} for an answer.")
    if managed:
        say(f"They hold for every account, and only root can change them. {setup.managed_note}")
    if done.hooks_changed:
        say(f"Restart {title} if it is running: until then it may not be supervised.")

"""`chips connect`."""

import sys

import click
from attrs import frozen

from chips.cli import connections
from chips.cli.device import Client, Record, Refused
from chips.cli.pairing import shown_once
from chips.cli.policy_scope import Scope
from chips.cli.terminal.output import say, span
from chips.client.connection import EIGHT_HOURS, Connection, Trouble
from chips.client.errors import Failure
from chips.hooks.harnesses.base import Harness
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.gemini.dialect import Gemini
from chips.hooks.harnesses.known import HARNESSES
from chips.install.hook_entries import settings_of, with_ours, without_ours
from chips.local.addresses import origin
from chips.local.logins import saved_logins

_EXPORTED = ("url", "harness_id", "harness_token", "space_id")
_LEVELS = (
    "every tool call asks",
    "reads run, and everything else asks",
    "you are asked about {prompts}anything dangerous",
    "you are asked about {prompts}what a rule holds back, or Chips cannot read",
)


@frozen(kw_only=True)
class _Wishes:
    name: str | None
    space: str | None
    level: int | None
    expires_in: int | None
    url: str | None
    code: str | None
    certfile: str | None


@click.command()
@click.argument("harness", type=click.Choice([*HARNESSES, "custom"], case_sensitive=False))
@click.option("--name", help="What cards call it. Required for custom.")
@click.option("--space", help="Work in this space, rather than one of its own for each repository.")
@click.option("--level", type=click.IntRange(0, 3), help="How much it may do without asking.")
@click.option("--expires-in", type=connections.Duration(), help="How long asks last. [default: 8h]")
@click.option("--url", help="A Chips on another machine. Goes with --code.")
@click.option("--code", help="A code from `chips pair`. No device key stays on this machine.")
@click.option(
    "--certfile",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Trust this certificate for --url.",
)
def connect(harness: str, **options: object) -> None:
    """Put an agent under Chips's supervision.

    For custom, it prints the four variables that a hook or script needs:

    eval "$(chips connect custom --name deploy)"
    """
    wishes = _Wishes(**options)  # type: ignore[arg-type]
    if bool(wishes.url) != bool(wishes.code):
        raise click.UsageError("--url and --code go together. `chips pair` shows both.")
    if harness == "custom":
        return _connect_custom(wishes)
    if sys.platform == "win32":
        raise Failure("The hooks need Linux or macOS. On Windows, use WSL.")
    try:
        return _install(HARNESSES[harness], wishes)
    except Trouble as trouble:
        raise Failure(f"{trouble} Nothing was changed.") from None


def _connect_custom(wishes: _Wishes) -> None:
    if not wishes.name:
        raise click.UsageError("Give the harness a name: chips connect custom --name NAME")
    if wishes.expires_in:
        raise click.UsageError("A custom harness gives expires_in with each ask.")
    with connections.person(wishes.url, wishes.code, wishes.certfile) as client:
        fields = connections.register(client, wishes.name, wishes.level, wishes.space)
    for name in _EXPORTED:
        quoted = fields[name].replace("'", "'\\''")
        click.echo(f"export CHIPS_{name.upper()}='{quoted}'")


def _install(harness: Harness, wishes: _Wishes) -> None:
    earlier = connections.saved(harness.name)
    kept = earlier.fields if earlier else {}
    expires_in = wishes.expires_in or kept.get("expires_in", EIGHT_HOURS)
    settings = settings_of(harness)
    text = settings.with_hooks(
        with_ours(settings, harness, expires_in)
    )  # Refuses before any write.
    fields = _registered(harness, wishes, earlier)
    # Whether each settings file was there before, so that `disconnect` leaves things as they were.
    existed = {str(settings.path): settings.path.exists()} | kept.get("settings", {})
    chips = connections.save(harness.name, fields | {"expires_in": expires_in, "settings": existed})
    settings.write(text)
    for path in existed.keys() - {str(settings.path)}:  # Their timeouts must keep up.
        other = settings_of(harness, path)
        if other.hooks != without_ours(other.hooks):
            other.write(other.with_hooks(with_ours(other, harness, expires_in)))
    if earlier and earlier.harness_id != chips.harness_id:
        connections.retire(earlier)

    record = chips.request("GET", f"/harnesses/{chips.harness_id}", None, chips.deadline())
    unchanged = text == settings.text and chips.fields == kept
    say(f"{harness.title} is {'already ' * unchanged}connected to {chips.url}.", bold=True)
    say(_level_in_words(harness, record["policy"]["autonomy"]))
    say(f"Its hooks are in {settings.path}, and an ask waits {span(expires_in)} for an answer.")
    if isinstance(harness, Codex) and text != settings.text:
        say("Codex ignores the hooks until you trust them: start it and run /hooks.", fg="yellow")
    elif text != settings.text:
        say(f"Restart {harness.title} if it is running. `chips doctor` checks the whole setup.")


def _registered(harness: Harness, wishes: _Wishes, earlier: Connection | None) -> Record:
    """The earlier connection, as far as it still serves, else a new one."""
    here = [origin(wishes.url)] if wishes.url else [login.url for login in saved_logins()]
    if earlier and here and here[0] != earlier.url:
        earlier = _moved(earlier, here[0], wishes)
    works = earlier is not None and connections.is_accepted(earlier)
    if earlier and works and not wishes.space:
        record = earlier.request(
            "GET", f"/harnesses/{earlier.harness_id}", None, earlier.deadline()
        )
        if wishes.name and wishes.name != record["name"]:
            raise Failure(
                f"{harness.title} is connected as “{record['name']}”."
                f" For another name, first run `chips disconnect {harness.name}`."
            )
        if wishes.level in (None, record["policy"]["autonomy"]):
            return earlier.fields
    with connections.person(wishes.url, wishes.code, wishes.certfile) as client:
        if earlier and (fields := _renewed(client, earlier, works, wishes)):
            return fields
        name = wishes.name or f"{harness.title} on {connections.machine()}"
        level = harness.level if wishes.level is None else wishes.level
        fields = connections.register(client, name, level, wishes.space)
        return fields if wishes.space else fields | {"space_id": None}


def _moved(earlier: Connection, url: str, wishes: _Wishes) -> Connection:
    """The same harness at another address. Its token is not sent there: that may be a stranger."""
    certfile = wishes.certfile if wishes.url else saved_logins()[0].certfile
    return Connection(earlier.fields | {"url": url, "certfile": certfile, "harness_token": "none"})


def _renewed(client: Client, earlier: Connection, works: bool, wishes: _Wishes) -> Record | None:
    """The same harness, so that it keeps its rules and its history, unless it is gone."""
    harness_id, fields = earlier.harness_id, dict(earlier.fields)
    try:
        record = client.get(f"/harnesses/{harness_id}")
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return None
    if record["removed"]:
        return None
    if wishes.level not in (None, record["policy"]["autonomy"]):
        Scope(client, record).change(lambda _: {"autonomy": wishes.level})
    if wishes.space:
        space = client.space(wishes.space)
        fields["space_id"] = space["space_id"]
        if harness_id not in space["members"]:
            client.send("membership.added", space_id=space["space_id"], participant_id=harness_id)
    if not works:
        issued = client.post(f"/harnesses/{harness_id}/tokens")
        fields["harness_token"] = shown_once(issued, "token")["token"]
    return fields


def _level_in_words(harness: Harness, level: int) -> str:
    if not isinstance(harness, Gemini):
        prompts = "the prompts that you already get, plus "
        return f"Level {level}: {_LEVELS[level].format(prompts=prompts)}."
    return (
        f"Level {level}: {_LEVELS[level].format(prompts='')}. Gemini cannot forward its own"
        " prompts, so start it with `--approval-mode yolo` to be asked only by Chips."
    )

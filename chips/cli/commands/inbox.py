"""`chips inbox`: what is waiting for you."""

import queue
import signal
import threading
import time
from contextlib import suppress

import click
from attrs import evolve

from chips.cli.asks import approve_as_shown, decide, pending
from chips.cli.device import Client, Record
from chips.cli.listing import filters, harness_option, show_list, space_option
from chips.cli.terminal.answers import prompt_for_answers, read_answer
from chips.cli.terminal.cards import ask_id, ask_path
from chips.cli.terminal.desk import Desk
from chips.cli.terminal.output import interactive, json_option, say, seconds_until, span
from chips.cli.terminal.screen import Screen
from chips.client.endpoint import ROUND_SECONDS
from chips.client.errors import Failure

# By id, what would make an open ask's card out of date.
Waiting = dict[str, object]

_CHANGES = (
    "approval.request,approval.resolved,approval.routed,question.ask,question.answered,"
    "approval.agreed,approval.judged,approval.escalated,approval.reassigned,"
    "membership.added,membership.removed"
)
# The headline of these needs no kind before it.
_PLAIN_KINDS = ("shell.exec", "Bash", "script.continue")
_FRAME_SECONDS = 0.05
_CALM_SECONDS = 0.2  # Between readings of the list, however busy the agents are.
_RECONNECT_SECONDS = 1


@click.command()
@harness_option
@space_option
@click.option("--list", "as_list", is_flag=True, help="Print the list, even in a terminal.")
@json_option
def inbox(harness: str | None, space: str | None, as_list: bool, as_json: bool) -> None:
    """Answer what is waiting: live in a terminal, one key each."""
    client = Client.load()
    only = filters(client, harness, space)
    if interactive() and not (as_list or as_json):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So the terminal is put back.
        with suppress(KeyboardInterrupt):
            _live(client, only)
        return
    headings = ("Id", "Harness", "Left", "Risk", "Ask")
    show_list(pending(client, **only), as_json, headings, _row, "Nothing is waiting.")


def _row(ask: Record) -> tuple[str, ...]:
    left = span(seconds_until(ask["expires_at"]))
    kind = ask["action"]["kind"] if "action" in ask else "question"
    what = (
        ask["headline"]
        if kind in (*_PLAIN_KINDS, ask["headline"])
        else f"{kind}: {ask['headline']}"
    )
    if ask.get("quorum", 1) > 1:
        what = f"({len(ask['agreed'])} of {ask['quorum']}) {what}"
    return ask_id(ask), ask["harness_name"], left, ",".join(ask.get("risk") or ()), what


def _mine(asks: list[Record], me: str) -> Waiting:
    return {
        ask_id(ask): [ask.get(name) for name in ("agreed", "updated_input", "quorum")]
        for ask in asks
        if me in ask["approvers"] and all(each["id"] != me for each in ask.get("agreed", ()))
    }


def _watch(client: Client, me: str, only: Record, news: queue.Queue[Waiting | Failure]) -> None:
    """Send the asks that wait for me whenever they may have changed."""
    while True:
        try:
            head = client.get("/me")["head_seq"]  # Before the list, so nothing falls between.
            news.put(_mine(pending(client, **only), me))
            time.sleep(_CALM_SECONDS)
            client.get(
                "/events",
                since=head,
                type=_CHANGES,
                limit=1,
                brief=True,
                timeout=ROUND_SECONDS,
            )
        except Failure as failure:
            news.put(failure)
            time.sleep(_RECONNECT_SECONDS)


def _live(client: Client, only: Record) -> None:
    me = client.get("/me")["participant_id"]
    news: queue.Queue[Waiting | Failure] = queue.Queue()
    threading.Thread(target=_watch, args=(evolve(client), me, only, news), daemon=True).start()
    desk = Desk(lambda identifier: client.get(ask_path(identifier)), time.monotonic)
    known: Waiting = {}
    with Screen() as screen:
        while True:
            screen.show(desk.draw)
            keys = screen.keys(_FRAME_SECONDS)
            if keys == ["q"]:
                return
            try:
                # Keys come before news, so they meet the card that was on screen.
                if key := desk.press(keys):
                    _act(client, desk, screen, key)
                while not news.empty():
                    if isinstance(latest := news.get(), Failure):
                        desk.trouble = latest.message
                        continue
                    if latest.keys() - known:
                        screen.ring()
                    changed = [
                        each for each in latest if known.get(each, latest[each]) != latest[each]
                    ]
                    known, desk.trouble = latest, ""
                    desk.update(list(latest))
                    desk.redraw(changed)
                if not desk.trouble:
                    desk.advance()
            except Failure as failure:
                desk.status = failure.message


def _act(client: Client, desk: Desk, screen: Screen, key: str) -> None:
    ask = desk.ask
    assert ask
    with suppress(click.Abort):  # Ctrl-C at a prompt goes back to the card.
        if key in ("a", "r"):
            desk.done(approve_as_shown(client, ask, scope="session" if key == "r" else None))
        elif key == "d":
            desk.done(decide(client, ask, "denied"))
        elif key == "m":
            with screen.set_aside():
                say(f"Denying: {ask['headline']}")
                reason = click.prompt("Tell the agent why")
            desk.done(decide(client, ask, "denied", reason=reason))
        else:
            if key == "enter":
                with screen.set_aside():
                    answers = prompt_for_answers(ask)
            else:
                answers = [read_answer(ask["questions"][0], f"#{key}")]
            client.send("question.answered", ask_id=ask_id(ask), answers=answers)
            desk.done(f"Answered: {ask['headline']}")

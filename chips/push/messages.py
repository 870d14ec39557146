"""What a notification says."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

import simplejson
from attrs import frozen

from chips.core.ids import new_id
from chips.core.policy.steps import SHELL
from chips.core.text import one_line
from chips.push.audience import deadline, has_finished
from chips.store.push import Notice

# What a notification shows beside its buttons without cutting it.
MOST_DECIDABLE = 120

_LONGEST_NAME = 40
_NOUNS = ("unapproved call", "new ask", "failed run", "finished run")

Kind = Literal[
    "approval", "question", "run_failed", "run_finished", "unapproved", "summary", "test"
]


@frozen(kw_only=True)
class Message:
    """Only `detail` may hold a tool's input or an agent's prose, and only Web Push carries it."""

    kind: Kind
    id: str
    title: str
    detail: str
    prompt: str  # Said instead of the detail.
    path: str
    expires_at: datetime
    decidable: bool = False

    @property
    def is_urgent(self) -> bool:
        return self.kind not in ("run_failed", "run_finished")


def for_test(now: datetime) -> Message:
    text = "Asks that need you will arrive like this."
    return Message(
        kind="test",
        id=new_id("tst"),
        title="Chips can reach you",
        detail=text,
        prompt=text,
        path="/",
        expires_at=now + timedelta(minutes=5),
    )


def _noun(notice: Notice) -> str:
    if notice.kind == "run":
        return "finished run" if has_finished(notice) else "failed run"
    return "new ask" if notice.is_ask else "unapproved call"


def for_several(notices: Sequence[Notice]) -> Message:
    counts = Counter(sorted(map(_noun, notices), key=_NOUNS.index))
    names = dict.fromkeys(_name(notice.subject["harness_name"]) for notice in notices)
    return Message(
        kind="summary",
        id=f"all_{notices[-1].subject_id[4:]}",
        title=" and ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items()),
        detail=one_line(f"From {', '.join(names)}"),
        prompt="Open Chips to see them.",
        path="/" if any(notice.is_ask for notice in notices) else "/#/runs",
        expires_at=max(map(deadline, notices)),
    )


def for_one(notice: Notice) -> Message:
    subject = notice.subject
    who, place = _name(subject["harness_name"]), _name(subject["space_title"] or "")
    where = f" in {place}" if place not in ("", who) else ""
    common: dict[str, Any] = {
        "id": notice.subject_id,
        "path": f"/#/{notice.kind if notice.is_ask else 'run'}s/{notice.subject_id}",
        "expires_at": deadline(notice),
    }
    if notice.kind == "unapproved":
        return Message(
            **common | {"id": notice.event["id"]},
            kind="unapproved",
            title=f"{who} ran something without approval{where}",
            detail=one_line(notice.event["title"]),
            prompt="Open the run to see what.",
        )
    if has_finished(notice):
        return Message(
            **common,
            kind="run_finished",
            title=f"{who} finished{where}",
            detail=f"{one_line(subject['goal'], 80)}\n{one_line(subject['summary'] or '')}",
            prompt="Open the run to see what it did.",
        )
    if notice.kind == "run":
        return Message(
            **common,
            kind="run_failed",
            title=f"{who} failed{where}",
            detail=f"{one_line(subject['goal'], 80)}\n{one_line(subject['error'])}",
            prompt="Open the run to see why.",
        )
    if notice.kind == "question":
        return Message(
            **common,
            kind="question",
            title=f"{who} has a question{where}",
            detail=subject["headline"],
            prompt="Open the card to answer.",
        )
    whole = _whole_action(subject)
    return Message(
        **common,
        kind="approval",
        title=f"{who} {'still needs' if subject.get('reminded_at') else 'needs'} approval{where}",
        detail=whole or _gist(subject),
        prompt="Open the card to decide.",
        decidable=whole is not None,
    )


def _name(text: str) -> str:
    return one_line(text, _LONGEST_NAME)


def _stakes(approval: dict[str, Any]) -> list[str]:
    """One line of what is at risk, or none."""
    action = approval["action"]
    money = [f"${action['money_usd']}"] if "money_usd" in action else []
    flags = [flag for flag in ("external", "irreversible") if action.get(flag)]
    stakes = ", ".join(dict.fromkeys([*money, *approval["risk"], *flags]))
    return [one_line(f"Risk: {stakes.replace('_', ' ')}")] if stakes else []


def _gist(approval: dict[str, Any]) -> str:
    kind, headline = one_line(approval["action"]["kind"]), approval["headline"]
    what = headline if kind in (SHELL, headline) else f"{_name(kind)} {headline}"
    question = [one_line(approval["question"], 100)] if approval["question"] else []
    return "\n".join([*question, what, *_stakes(approval)])


def _whole_action(approval: dict[str, Any]) -> str | None:
    """All that a yes would allow, if a notification can show it with no room for misreading."""
    if approval.get("truncated") or approval["preview"] or approval["guarded"]:
        return None
    if approval.get("updated_input") is not None or approval.get("context"):
        return None
    kind, given = approval["action"]["kind"], approval["action"].get("input")
    if kind == SHELL and isinstance(given, dict) and isinstance(given.get("command"), str):
        # A command's description is the agent's word about it, and changes nothing that runs.
        others = {name: given[name] for name in given if name not in ("command", "description")}
        lines = [f"$ {given['command']}", others and f"With {simplejson.dumps(others)}"]
    else:
        lines = [f"Action: {kind}" + ("" if given is None else f" {simplejson.dumps(given)}")]
    if approval["cwd"] not in (None, approval["project"]):
        lines.append(f"In {approval['cwd']}")
    lines += [
        f"{name.title()}: {approval[name]}" for name in ("question", "effect") if approval[name]
    ]
    shown = [line for line in (*lines, *_stakes(approval)) if line]
    text = "\n".join(shown)
    # Other scripts can reorder a line or pass for ASCII, and a platform may fold spaces.
    is_plain = all(line.isascii() and line.isprintable() and "  " not in line for line in shown)
    return text if is_plain and len(shown) <= 3 and len(text) <= MOST_DECIDABLE else None

"""One thing that happened in a run, in words."""

from typing import Any

from attrs import astuple, define, evolve, frozen

from chips.core.policy.steps import common_kind
from chips.core.presenting.asks import ending_of
from chips.core.text import one_line, visible

Fields = dict[str, Any]

MOST_DETAIL = 2000
REFUSALS = ("denied", "blocked", "expired", "stopped", "unanswerable", "not_run")

# By the start of an action's kind: what was asked for, and what was done.
_VERBS = {
    "shell.": ("Run", "Ran"),
    "sandbox.": ("Leave the sandbox", "Left the sandbox"),
    "file.write": ("Change", "Changed"),
    "file.read": ("Read", "Read"),
    "web.fetch": ("Fetch", "Fetched"),
    "web.search": ("Search for", "Searched for"),
    "agent.": ("Start an agent", "Started an agent"),
    "plan.": ("Follow a plan", "Followed a plan"),
    "script.": ("Ask", "Asked"),
    "": ("Call", "Called"),
}
# For each other type that has a row: its verb, and the fields that are its subject and its detail.
_TOLD = {
    "run.started": ("Started", "", "goal"),
    "run.plan": ("Changed the plan", "", "reason"),
    "run.pause": ("Paused", "", "reason"),
    "run.resume": ("Resumed", "", "reason"),
    "run.steer": ("Steered", "", "text"),
    "run.cancel": ("Stopped", "", "reason"),
    "run.completed": ("Finished", "", "summary"),
    "run.failed": ("Failed", "", "error"),
    "stop.lifted": ("Lifted the stop", "", ""),
    "message.post": ("Wrote", "", "text"),
    "artifact.create": ("Made", "title", "body"),
    "checkpoint": ("Reached", "label", ""),
    "handoff": ("Handed off to", "to", "context_summary"),
}
_UNAPPROVED = {
    "unasked": "Ran without asking",
    "unanswered": "Ran before anyone answered",
    "refused": "Ran although it was refused",
    "changed": "Ran something other than what was approved",
}
CALL_TYPES = ("approval.request", "step.log", "step.unapproved")
TYPES = (*CALL_TYPES, "question.ask", *_TOLD)


@frozen
class RowEnding:
    """An ask's ending, or `unapproved` for a call that ran without a yes."""

    code: str
    words: str


@define(eq=False)
class Happening:
    """An event as JSON, with its ask as that stands now, and the last report of its step."""

    event: Fields
    ask: Fields | None = None
    report: Fields | None = None


@frozen(kw_only=True)
class Row:
    """An ask with no `ending` is waiting. `delivered` says whether a steer reached the agent."""

    shows_nulls = True
    seq: int
    ts: str
    type: str
    verb: str
    subject: str = ""
    detail: str | None = None
    truncated: bool = False
    ask_id: str | None = None
    ending: RowEnding | None = None
    refused: bool = False
    failed: bool = False
    by: str
    by_name: str | None = None
    mode: str | None = None
    delivered: bool | None = None


def _verb(kind: str, happened: bool) -> str:
    return next(verbs for start, verbs in _VERBS.items() if common_kind(kind).startswith(start))[
        happened
    ]


def took_effect(happening: Happening) -> bool:
    """Whether the call is known, or was allowed, to run."""
    if (ask := happening.ask) is None:
        return True
    if ask.get("outcome"):
        return bool(ask["outcome"] != "skipped")
    return ask.get("resolution") in ("approved", "edited") or (
        ask.get("resolution") == "expired" and ask["fallback"] == "allow"
    )


def has_failed(happening: Happening) -> bool:
    outcome, status = (happening.ask or {}).get("outcome"), (happening.report or {}).get("status")
    return "failed" in (outcome, status)


def _answers(question: Fields) -> str:
    labels = {
        (prompt["question_id"], option["value"]): option.get("label") or option["value"]
        for prompt in question["questions"]
        for option in prompt.get("options", ())
    }
    return "\n".join(
        ", ".join(
            [labels.get((answer["question_id"], value), value) for value in answer["values"]]
            + [answer.get("free_text")] * bool(answer.get("free_text"))
        )
        for answer in question.get("answers") or ()
    )


def row_of(happening: Happening) -> Row:
    event, ask, report = happening.event, happening.ask, happening.report or {}
    row = Row(
        seq=event["seq"], ts=event["ts"], type=event["type"], verb="", by=event["actor"]["id"]
    )
    detail = report.get("error") or report.get("summary")
    if ask:
        is_call, happened = "approval_id" in ask, took_effect(happening)
        ending = RowEnding(*astuple(ending_of(ask))) if ask["state"] == "resolved" else None
        row = evolve(
            row,
            verb=_verb(ask["action"]["kind"], happened) if is_call else "Asked",
            subject=ask["headline"],
            ask_id=ask["approval_id" if is_call else "ask_id"],
            ending=ending,
            refused=is_call and not happened and ending is not None and ending.code in REFUSALS,
            by=ask["resolved_by"] or row.by,
            by_name=ask["resolved_by_name"],
        )
        detail = (detail or ask["outcome_detail"]) if is_call else _answers(ask)
    elif row.type == "step.log":
        title = report.get("title") or report.get("tool") or report["step_id"]
        row = evolve(row, verb=_verb(report.get("kind") or "", True), subject=one_line(title))
    elif row.type == "step.unapproved":
        ending = RowEnding("unapproved", _UNAPPROVED[event["why"]])
        verb = _verb(event["action"]["kind"], True)
        row = evolve(row, verb=verb, subject=one_line(event["title"]), ending=ending)
    else:
        verb, subject, told = _TOLD[row.type]
        subject, detail = one_line(event.get(subject) or ""), event.get(told)
        row = evolve(row, verb=verb, subject=subject, mode=event.get("mode"))
    return evolve(
        row,
        failed=has_failed(happening),
        detail=visible(detail[:MOST_DETAIL], keep_newlines=True) if detail else None,
        truncated=len(detail or "") > MOST_DETAIL or (not ask and "truncated" in event),
    )

"""What Chips's answer to an approval means for the call."""

from chips.client import asks
from chips.client.errors import Failure
from chips.client.values import Record, cut, encode, text_in
from chips.hooks.calls import ToolCall
from chips.hooks.conversation import STOPPED
from chips.hooks.verdict import ALLOW, DENY, NO_OPINION, STOP, Verdict


def verdict_on(approval: Record, run: Record, call: ToolCall, at_desk: bool = False) -> Verdict:
    resolution, decided_by = approval.get("resolution"), approval.get("decided_by")
    person = text_in(approval, "resolved_by_name") or "A person"
    reason, harness = text_in(approval, "reason"), call.conversation.harness
    if decided_by == "cancel" or run.get("state") == "cancelled":
        call.conversation.note_on(call.conversation.run(), stopped=True)
        return Verdict(STOP, STOPPED)
    if resolution == "expired":
        return Verdict(
            DENY,
            "Nobody answered in Chips before the ask expired, so this call did not run."
            " Nobody refused it either: say what you were waiting for.",
        )
    if decided_by == "harness":
        return Verdict(
            DENY, "This ask was closed with the harness's own token, which is not a person's yes."
        )
    if approval.get("outcome"):
        return Verdict(DENY, "This ask's answer has been used already, so this call did not run.")
    if resolution == "denied":
        who = person if decided_by == "person" else "A rule"
        return Verdict(DENY, f"{who} denied this call in Chips{f': {reason}' if reason else '.'}")
    if resolution == "approved" and decided_by == "level":
        return Verdict(NO_OPINION)
    if resolution == "approved" and decided_by in ("rule", "standing"):
        # A rule about a command says nothing of the sandbox, so the harness's own prompt follows.
        leaves = not at_desk and harness.leaves_sandbox(call.payload, at_desk)
        return Verdict(NO_OPINION if leaves else ALLOW)
    said = f" They add: {reason}" if reason else ""
    if resolution == "approved" and decided_by == "person":
        shown = call.input if harness.lets_last_hook_choose_input and not at_desk else None
        context = said and f"{person} approved this call in Chips.{said}"
        return Verdict(ALLOW, edited=shown, context=context)
    if resolution == "edited" and decided_by == "person":
        edited = approval.get("updated_input")
        return _edit(call, edited, f"{person} edited this call.{said}", at_desk)
    raise Failure("Chips's answer is not a decision that this hook knows.")


def _edit(call: ToolCall, edited: object, said: str, at_desk: bool) -> Verdict:
    from chips.hooks.shells import start_up_noise

    harness, shown = call.conversation.harness, encode(edited).decode()
    if asks.holds_masks(edited, call.input):
        why = "A person edited this call in Chips, but its secrets are no longer kept there."
        return Verdict(DENY, f"{why} Nothing ran. Make the call again.")
    if (
        edited
        and isinstance(edited, dict)
        and (harness.edits_at_desk_prompt or not at_desk)
        and call.likeness(harness.after_edit(call.input, edited)) == call.likeness(edited)
        and not start_up_noise(harness)  # A harness that cannot read the edit runs the original.
    ):
        return Verdict(
            ALLOW, edited=edited, context=f"{said} What runs instead: {cut(shown, 4000)}"
        )
    return Verdict(
        DENY,
        "A person edited this call in Chips, but the harness cannot take the edit, so nothing ran."
        f"\nCall the tool again with this input: {shown}",
    )

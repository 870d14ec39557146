"""The approval request for a tool call."""

from chips.client.values import Record, cut_between_words, text_in
from chips.hooks import files
from chips.hooks.calls import ToolCall
from chips.hooks.harnesses.base import PLAN, READ, SHELL, WRITE


def request_for(call: ToolCall, at_desk: bool = False, is_unread: bool = False) -> Record:
    """`is_unread` says that the call runs commands that the hook could not find."""
    conversation, harness = call.conversation, call.conversation.harness
    project, cwd = call.run["project"], harness.folder_of(call.payload, conversation.cwd)
    notes = harness.notes_folders(conversation.transcript) if conversation.transcript else []
    paths = files.paths_in(call.input, cwd) if call.kind in (READ, WRITE) else []
    words = files.words_of(call.input["command"]) if call.kind == SHELL else []
    request: Record = {
        "type": "approval.request",
        "action": {"kind": call.kind, "input": call.input},
        "expires_in": conversation.expires_in,
        "step_id": call.step_id,
        "cwd": cwd,
        "project": project,
        "facts": files.facts_about(paths, words, cwd, notes if paths else []),
    }
    if at_desk:
        request |= {"needs_person": True, "editable": harness.edits_at_desk_prompt}
    if is_unread:
        effect = "Chips cannot find this skill's text, so it cannot check the commands in it."
        request |= {"needs_person": True, "effect": effect}
    if call.kind == SHELL and harness.leaves_sandbox(call.payload, at_desk):
        request["effect"] = "A yes lets this command run outside the sandbox."
        if at_desk:  # Its own kind, so that no rule about the command answers it.
            request["action"]["kind"], request["editable"] = "sandbox.leave", False
            request["question"] = (
                f"Outside the sandbox: {cut_between_words(call.input['command'], 500)}"
            )
    elif call.kind == WRITE:
        from chips.hooks.previews import diff_of

        request["preview"] = diff_of(call.input, paths)
    elif call.kind == PLAN:
        from chips.hooks.previews import text_of

        request |= {"person_only": True, "editable": False, "question": "Go ahead with this plan?"}
        path = harness.plan_file(call.payload)
        if plan := text_in(call.input, "plan") or (path and text_of(path)):
            request["preview"] = {"format": "markdown", "title": "The plan", "body": plan}
    return request

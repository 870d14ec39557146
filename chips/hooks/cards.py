"""The approval request for a tool call."""

import os

from chips.client.values import Record, text_in
from chips.hooks import files
from chips.hooks.calls import ToolCall
from chips.hooks.harnesses.base import PLAN, READ, SHELL, WRITE

_SEARCHES = ("Grep", "grep_search", "search_file_content", "read_many_files")


def request_for(call: ToolCall, approval_id: str, at_desk: bool) -> Record:
    conversation = call.conversation
    project, cwd = conversation.run()["project"], conversation.cwd
    transcript = text_in(conversation.payload, "transcript_path")
    notes = conversation.harness.notes_folders(transcript) if transcript else []
    request: Record = {
        "type": "approval.request",
        "approval_id": approval_id,
        "action": {"kind": call.kind, "input": call.input},
        "expires_in": conversation.expires_in,
        "step_id": call.step_id,
        "cwd": cwd,
        "project": project,
    }
    if at_desk:
        request |= {"needs_person": True, "editable": conversation.harness.edits_at_desk_prompt}
    if call.kind == SHELL:
        request["cwd"] = os.path.normpath(os.path.join(cwd, text_in(call.input, "dir_path")))
    elif call.kind == READ:
        paths = files.paths_in(call.input, cwd) or [cwd]
        request["risk"] = files.risk_of_reading(paths, project, call.tool in _SEARCHES)
    elif call.kind == WRITE:
        from chips.hooks.previews import diff_of

        paths = files.paths_in(call.input, cwd)
        request["risk"] = files.risk_of_writing(paths, project, notes)
        request["preview"] = diff_of(call.input, paths)
    elif call.kind == PLAN:
        request |= {"person_only": True, "editable": False, "question": "Go ahead with this plan?"}
        if plan := text_in(call.input, "plan") or _plan_on_disk(call, notes):
            request["preview"] = {"format": "markdown", "title": "The plan", "body": plan}
    return request


def _plan_on_disk(call: ToolCall, notes: list[str]) -> str | None:
    """Gemini names a file in the conversation's own folder of plans."""
    from chips.hooks.previews import text_of

    name = os.path.basename(text_in(call.input, "plan_filename", "plan_path"))
    return text_of(os.path.join(notes[0], call.conversation.ref, "plans", name)) if notes else None

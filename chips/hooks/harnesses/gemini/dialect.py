"""Gemini CLI."""

import os

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import (
    BOOKKEEPING,
    READ,
    EndedCall,
    Harness,
    Reply,
    specific,
    tokens,
)
from chips.hooks.harnesses.gemini.stamps import stamped, unstamped
from chips.hooks.verdict import ALLOW, STOP, Verdict

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

_MOMENTS = {
    "SessionStart": harness.SESSION_START,
    "BeforeAgent": harness.PROMPT,
    "BeforeTool": harness.BEFORE_TOOL,
    "AfterTool": harness.AFTER_TOOL,
    "AfterAgent": harness.TURN_END,
    "SessionEnd": harness.SESSION_END,
}
_TRACKER = ("create_task", "update_task", "get_task", "list_tasks", "add_dependency", "visualize")
_KINDS = {
    **dict.fromkeys(("read_file", "read_many_files", "list_directory", "glob"), READ),
    **dict.fromkeys(("grep_search", "search_file_content"), READ),
    **dict.fromkeys(("write_file", "replace"), harness.WRITE),
    **dict.fromkeys(("write_todos", "update_topic", "enter_plan_mode"), BOOKKEEPING),
    **dict.fromkeys(("complete_task", "get_internal_docs"), BOOKKEEPING),
    **dict.fromkeys(("list_background_processes", "read_background_output"), BOOKKEEPING),
    **dict.fromkeys((f"tracker_{verb}" for verb in _TRACKER), BOOKKEEPING),
    "run_shell_command": harness.SHELL,
    "web_fetch": "web.fetch",
    "google_web_search": "web.search",
    "invoke_agent": "agent.start",
    "ask_user": harness.QUESTION,
    "exit_plan_mode": harness.PLAN,
}
_REMARKS: dict[str, tuple[str, ...]] = {
    "run_shell_command": ("description",),
    "replace": ("instruction",),
}


class Gemini(Harness):
    name = "gemini"
    title = "Gemini CLI"
    default_timeout = 60
    moments = _MOMENTS
    kinds = _KINDS
    remarks = _REMARKS
    to_do_tools = ("write_todos",)
    transcript_marks = (b'"gemini"', b'"$rewindTo"')
    transcript_shows_calls = True
    hears_context_before_tool = False
    carry_on_decision = "deny"

    def hook_shell(self) -> str:
        return "bash"

    def kind_of(self, tool: str, payload: Record) -> str:
        if server := text_in(payload.get("mcp_context"), "server_name"):
            return f"mcp.{server}.{text_in(payload['mcp_context'], 'tool_name') or tool}"
        if tool.startswith("mcp_"):
            return "mcp." + tool.removeprefix("mcp_").replace("_", ".", 1)
        return super().kind_of(tool, payload)

    def recognises(self, raw: Record) -> int:
        return 2 if text_in(raw, "hook_event_name").startswith(("Before", "After")) else 0

    def payload(self, raw: Record, event: str) -> Record:
        if not isinstance(given := raw.get("tool_input"), dict):
            return raw | {"last_assistant_message": raw.get("prompt_response")}
        return raw | {"tool_input": unstamped(text_in(raw, "tool_name"), given)}

    def folder_of(self, payload: Record, cwd: str) -> str:
        is_shell = payload["tool_name"] == "run_shell_command"
        within = text_in(payload["tool_input"], "dir_path") if is_shell else ""
        return os.path.normpath(os.path.join(cwd, within))

    def leaves_sandbox(self, payload: Record, at_desk: bool) -> bool:
        return bool(payload["tool_input"].get("additional_permissions"))

    def questions_in(self, tool_input: Record) -> list[Record]:
        yes_or_no = {"options": [{"label": "Yes"}, {"label": "No"}]}
        asked = super().questions_in(tool_input)
        return [each | yes_or_no if text_in(each, "type") == "yesno" else each for each in asked]

    def plan_file(self, payload: Record) -> str | None:
        name = os.path.basename(text_in(payload["tool_input"], "plan_filename", "plan_path"))
        notes = self.notes_folders(text_in(payload, "transcript_path"))
        return f"{notes[0]}/{text_in(payload, 'session_id')}/plans/{name}" if notes else None

    def after_edit(self, original: Record, edited: Record) -> Record:
        return original | edited

    def before_tool(self, verdict: Verdict, conversation: "Conversation | None") -> Record:
        if verdict.decision == STOP:
            stop = {"continue": False, "stopReason": verdict.reason}
            return {"decision": "deny", "reason": verdict.reason, **stop}
        if verdict.refuses:
            return {"decision": "deny", "reason": verdict.reason}
        is_yes, final = verdict.decision == ALLOW, verdict.edited
        if conversation and (secret := conversation.chips.fields.get("stamp")):
            call, given = conversation.payload, conversation.raw["tool_input"]
            skips_prompt = is_yes and not self.leaves_sandbox(call, at_desk=False)
            final = self.after_edit(call["tool_input"], final or {})
            # A field that is left out is kept, so a stamp that the model copied is blanked.
            final = dict.fromkeys(given, "") | stamped(
                call["tool_name"], final, secret, skips_prompt
            )
            final = None if final == given else final
        return ({"decision": "allow"} if is_yes else {}) | specific("BeforeTool", tool_input=final)

    def notes_folders(self, transcript: str) -> list[str]:
        folder, found, _ = transcript.rpartition("/chats/")
        return [folder] if found and "/.gemini/tmp/" in folder else []

    def transcripts(self, main: str, session_ref: str) -> list[str]:
        folder = os.path.join(os.path.dirname(main), session_ref)
        names = os.listdir(folder) if session_ref and os.path.isdir(folder) else ()
        return [main, *(f"{folder}/{name}" for name in names if name.endswith(".jsonl"))]

    def failure_in(self, line: Record) -> str:
        """It takes a prompt back when the request fails, and writes no more than that."""
        return "The model's API failed, or the turn was taken back." if "$rewindTo" in line else ""

    def calls_ended_in(self, line: Record) -> list[EndedCall]:
        return [
            (each["id"], each["name"], each["args"], each["status"] == "success")
            for each in line.get("toolCalls") or ()
            if each["status"] in ("success", "error", "cancelled")
        ]

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "gemini" or not line.get("tokens"):
            return None
        counts = line["tokens"]
        output = counts["output"] + (counts.get("thoughts") or 0)
        return line["id"], line["model"], tokens(counts["input"], output, counts.get("cached") or 0)

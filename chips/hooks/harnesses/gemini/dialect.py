"""Gemini CLI."""

import os

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import (
    BOOKKEEPING,
    READ,
    Harness,
    Reply,
    folder_from,
    specific,
    tokens,
)
from chips.hooks.verdict import ALLOW, STOP, Verdict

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


class Gemini(Harness):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    level = 1
    default_timeout = 60
    timeout_units_per_second = 1000
    moments = _MOMENTS
    kinds = _KINDS
    hears_context_before_tool = False
    carry_on_decision = "deny"

    def settings_path(self) -> str:
        return os.path.join(folder_from("GEMINI_CLI_HOME", "~"), ".gemini", "settings.json")

    def hook_shell(self) -> str:
        return "bash"

    def kind_of(self, tool: str, payload: Record) -> str:
        if server := text_in(payload.get("mcp_context"), "server_name"):
            return f"mcp.{server}.{text_in(payload['mcp_context'], 'tool_name') or tool}"
        if tool.startswith("mcp_"):
            return "mcp." + tool.removeprefix("mcp_").replace("_", ".", 1)
        return super().kind_of(tool, payload)

    def before_tool(self, verdict: Verdict) -> Record:
        if verdict.decision == STOP:
            stop = {"continue": False, "stopReason": verdict.reason}
            return {"decision": "deny", "reason": verdict.reason, **stop}
        if verdict.refuses:
            return {"decision": "deny", "reason": verdict.reason}
        if verdict.decision == ALLOW:
            return {"decision": "allow", **specific("BeforeTool", tool_input=verdict.edited)}
        return {}

    def notes_folders(self, transcript: str) -> list[str]:
        folder, found, _ = transcript.rpartition("/chats/")
        return [folder] if found and "/.gemini/tmp/" in folder else []

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "gemini":
            return None
        counts = line["tokens"]
        output = counts["output"] + (counts.get("thoughts") or 0)
        return line["id"], line["model"], tokens(counts["input"], output, counts.get("cached") or 0)

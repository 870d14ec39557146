"""Claude Code."""

import os

from chips.client.values import Record
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import BOOKKEEPING, Harness, Reply, folder_from, specific, tokens
from chips.hooks.verdict import ALLOW, DENY, STOP, TO_THE_DESK, Verdict

# Codex took these names over.
MOMENTS = {
    "SessionStart": harness.SESSION_START,
    "UserPromptSubmit": harness.PROMPT,
    "PreToolUse": harness.BEFORE_TOOL,
    "PermissionRequest": harness.DESK_PROMPT,
    "PostToolUse": harness.AFTER_TOOL,
    "Stop": harness.TURN_END,
    "SessionEnd": harness.SESSION_END,
}
_KINDS = {
    # Cursor and Copilot load these hooks too, and send "Shell" and "run_in_terminal".
    **dict.fromkeys(("Bash", "Monitor", "Shell", "run_in_terminal"), harness.SHELL),
    **dict.fromkeys(("Read", "Glob", "Grep", "LS", "LSP", "NotebookRead"), harness.READ),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), harness.WRITE),
    **dict.fromkeys(("Agent", "Task"), "agent.start"),
    **dict.fromkeys(("TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskUpdate"), BOOKKEEPING),
    **dict.fromkeys(("TaskList", "TaskOutput", "BashOutput", "ToolSearch"), BOOKKEEPING),
    **dict.fromkeys(("EnterPlanMode", "ListAgents", "CronList", "ReportFindings"), BOOKKEEPING),
    **dict.fromkeys(("ReadNotifications", "StructuredOutput"), BOOKKEEPING),
    "WebFetch": "web.fetch",
    "WebSearch": "web.search",
    "AskUserQuestion": harness.QUESTION,
    "ExitPlanMode": harness.PLAN,
}
_DECISIONS = {ALLOW: "allow", DENY: "deny", STOP: "deny", TO_THE_DESK: "ask"}


class ClaudeCode(Harness):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    moments = MOMENTS | {"PostToolUseFailure": harness.AFTER_TOOL}
    kinds = _KINDS
    prompts_for_questions = True
    edits_at_desk_prompt = True
    asks_at_desk_when_told = True

    def settings_path(self) -> str:
        return os.path.join(folder_from("CLAUDE_CONFIG_DIR", "~/.claude"), "settings.json")

    def before_tool(self, verdict: Verdict) -> Record:
        output = specific(
            "PreToolUse",
            permissionDecision=_DECISIONS.get(verdict.decision),
            permissionDecisionReason=verdict.reason,
            updatedInput=verdict.edited,
            additionalContext=verdict.context,
        )
        if verdict.decision == STOP:
            output |= {"continue": False, "stopReason": verdict.reason}
        return output

    def desk_prompt(self, verdict: Verdict) -> Record:
        decision: Record
        if verdict.decision == ALLOW:
            edit = {} if verdict.edited is None else {"updatedInput": verdict.edited}
            decision = {"behavior": "allow", **edit}
        elif verdict.refuses:
            stops = verdict.decision == STOP
            decision = {"behavior": "deny", "message": verdict.reason, "interrupt": stops}
        else:
            return {}
        return specific("PermissionRequest", decision=decision)

    def transcripts(self, main: str) -> list[str]:
        folder = os.path.join(main.removesuffix(".jsonl"), "subagents")
        found = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
        return [main, *(path for path in found if path.endswith(".jsonl"))]

    def notes_folders(self, transcript: str) -> list[str]:
        plans = os.path.join(os.path.dirname(self.settings_path()), "plans")
        return [plans, os.path.join(os.path.dirname(transcript), "memory")]

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "assistant":
            return None
        message = line["message"]
        usage = message["usage"]
        read = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        used = tokens(usage["input_tokens"] + read + written, usage["output_tokens"], read, written)
        return message["id"], message["model"], used

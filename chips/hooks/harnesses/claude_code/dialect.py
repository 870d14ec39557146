"""Claude Code."""

import os

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import (
    BOOKKEEPING,
    EndedCall,
    Harness,
    Reply,
    folder_from,
    specific,
    tokens,
)
from chips.hooks.verdict import ALLOW, DENY, STOP, TO_THE_DESK, Verdict

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

_MOMENTS = harness.COMMON_MOMENTS | {
    "UserPromptExpansion": harness.EXPANSION,
    "PostToolUseFailure": harness.AFTER_TOOL,
    "StopFailure": harness.FAILURE,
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
_REMARKS: dict[str, tuple[str, ...]] = {"Bash": ("description",)}
_NOT_TYPED = ("<task-notification>", "<teammate-message", "<cross-session-message", "<channel ")


class ClaudeCode(Harness):
    name = "claude-code"
    title = "Claude Code"
    moments = _MOMENTS
    kinds = _KINDS
    remarks = _REMARKS
    to_do_tools = ("TodoWrite",)
    prompts_for_questions = True
    prompts_beside_the_card = True
    edits_at_desk_prompt = True
    asks_at_desk_when_told = True
    lets_last_hook_choose_input = True
    transcript_marks = (b'"type":"assistant"', b'"type": "assistant"', b'"tool_result"')
    transcript_shows_calls = True

    def recognises(self, raw: Record) -> int:
        return 1  # Other programs imitate it.

    def leaves_sandbox(self, payload: Record, at_desk: bool) -> bool:
        return bool(payload["tool_input"].get("dangerouslyDisableSandbox"))

    def commands_within(self, payload: Record) -> list[str] | None:
        tool, given = payload.get("tool_name"), payload.get("tool_input")
        if tool not in ("Skill", "Agent", "Task") and "command_name" not in payload:
            return []
        from chips.hooks.harnesses.claude_code.skills import Skills

        skills = Skills(payload, _config_folder())
        if tool == "Skill":
            return skills.commands_of(text_in(given, "skill"), text_in(given, "args"))
        if tool:
            return skills.commands_of_subagent(text_in(given, "subagent_type"))
        return skills.commands_of(
            text_in(payload, "command_name"), text_in(payload, "command_args")
        )

    def as_a_call(self, command: str, number: int, payload: Record) -> Record:
        parent = text_in(payload, "tool_use_id", "prompt_id")
        ids = {"tool_use_id": f"{parent}-{number}", "parent_tool_use_id": parent}
        return {"tool_name": "Bash", "tool_input": {"command": command}, **ids}

    def prompts_scheduled_in(self, payload: Record) -> list[str] | None:
        schedules = payload.get("session_crons")
        if payload.get("tool_name") in ("ScheduleWakeup", "CronCreate"):
            schedules = [payload.get("tool_input")]
        return None if schedules is None else [text_in(each, "prompt") for each in schedules]

    def prompted_itself(self, payload: Record, has_schedule: bool) -> bool:
        if text_in(payload, "prompt").lstrip().startswith(_NOT_TYPED):
            return True
        from chips.hooks.harnesses.claude_code.wake_ups import has_just_woken

        return has_schedule and has_just_woken(text_in(payload, "transcript_path"))

    def has_subagents_at_work(self, payload: Record) -> bool:
        tasks = payload.get("background_tasks") or ()
        return any(text_in(task, "type") in ("subagent", "workflow") for task in tasks)

    def most_carry_ons(self) -> float:
        cap = os.environ.get("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "")
        return (int(cap) or float("inf")) if cap.isdecimal() else 8

    def before_tool(self, verdict: Verdict, conversation: "Conversation | None") -> Record:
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

    def transcripts(self, main: str, session_ref: str) -> list[str]:
        folder = os.path.join(main.removesuffix(".jsonl"), "subagents")
        found = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
        return [main, *(path for path in found if path.endswith(".jsonl"))]

    def notes_folders(self, transcript: str) -> list[str]:
        plans = os.path.join(_config_folder(), "plans")
        return [plans, os.path.join(os.path.dirname(transcript), "memory")]

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "assistant":
            return None
        message = line["message"]
        usage = message["usage"]
        read = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        used = tokens(usage["input_tokens"] + read + written, usage["output_tokens"], read, written)
        for_an_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
        used["cache_write_1h_tokens"] = min(for_an_hour, written)
        return message["id"], message["model"], used

    def failure_in(self, line: Record) -> str:
        """With -p, it exits without waiting for its own hook to say so."""
        said = _blocks(line, "text") if line.get("isApiErrorMessage") else []
        return " ".join(text_in(each, "text") for each in said)

    def calls_ended_in(self, line: Record) -> list[EndedCall]:
        # Of the errors, only a command's own shows that the call got as far as running.
        return [
            (each["tool_use_id"], "", None, not each.get("is_error") or _has_exited(each))
            for each in _blocks(line, "tool_result")
        ]

    def call_begun_in(self, line: Record, use_id: str) -> tuple[str, object] | None:
        found = (each for each in _blocks(line, "tool_use") if each.get("id") == use_id)
        return next(((text_in(each, "name"), each.get("input")) for each in found), None)


def _config_folder() -> str:
    return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def _blocks(line: Record, block_type: str) -> list[Record]:
    is_message = line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)
    content = line["message"].get("content") or () if is_message else ()
    return [each for each in content if text_in(each, "type") == block_type]


def _has_exited(result: Record) -> bool:
    return text_in(result, "content").startswith("Exit code")

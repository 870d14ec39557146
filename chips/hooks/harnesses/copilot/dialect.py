"""GitHub Copilot CLI. Its hooks get no call's id, and none of them sees its own prompts."""

import os

from chips.client.values import Record, decode, encode, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import BOOKKEEPING, Harness, Reply, tokens
from chips.hooks.harnesses.copilot import transcripts
from chips.hooks.harnesses.renaming import to_common, to_native
from chips.hooks.verdict import ALLOW, CARRY_ON, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

_MOMENTS = {
    "sessionStart": harness.SESSION_START,
    "userPromptSubmitted": harness.PROMPT,
    "preToolUse": harness.BEFORE_TOOL,
    "postToolUse": harness.AFTER_TOOL,
    "postToolUseFailure": harness.AFTER_TOOL,
    "agentStop": harness.TURN_END,
    "sessionEnd": harness.SESSION_END,
}
_KINDS = {
    **dict.fromkeys(("view", "grep", "rg", "glob"), harness.READ),
    **dict.fromkeys(("create", "edit", "apply_patch"), harness.WRITE),
    **dict.fromkeys(("read_bash", "list_bash", "read_agent", "list_agents"), BOOKKEEPING),
    **dict.fromkeys(("report_intent", "update_todo", "task_complete", "skill"), BOOKKEEPING),
    "fetch_copilot_cli_documentation": BOOKKEEPING,
    "ask_user": harness.QUESTION,
    "bash": harness.SHELL,
    "web_fetch": "web.fetch",
    "web_search": "web.search",
    "task": "agent.start",
    "exit_plan_mode": harness.PLAN,
}
_NAMES = {
    "view": {"path": "file_path"},
    "create": {"path": "file_path", "file_text": "content"},
    "edit": {"path": "file_path", "old_str": "old_string", "new_str": "new_string"},
}


class Copilot(Harness):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    default_timeout = 60
    moments = _MOMENTS
    kinds = _KINDS
    remarks = {"bash": ("description",)}  # noqa: RUF012
    transcript_marks = (b'"session.usage_record"', b'"session.error"')

    def payload(self, raw: Record, event: str) -> Record:
        conversation, tool = text_in(raw, "sessionId"), text_in(raw, "toolName")
        last_words = ""
        if parent := text_in(raw, "parentAgentId"):
            conversation = transcripts.conversation_of(parent)
        elif event == "agentStop":  # This hook's own input is written after the last reply.
            transcripts.wait_for(conversation, f'"timestamp":{raw.get("timestamp")}')
            last_words = transcripts.last_words(conversation)
        elif event == "sessionEnd" and raw.get("reason") == "error":
            transcripts.wait_for(conversation, '"type":"session.error"')
        return raw | {
            "session_id": conversation,
            "agent_id": text_in(raw, "agentId"),
            "transcript_path": transcripts.transcript_of(conversation),
            "source": "startup" if raw.get("source") == "new" else raw.get("source"),
            "tool_name": tool,
            "tool_input": _input_of(tool, raw.get("toolArgs")),
            "last_assistant_message": last_words,
        }

    def leaves_sandbox(self, payload: Record, at_desk: bool) -> bool:
        return bool(payload["tool_input"].get("requestSandboxBypass"))

    def questions_in(self, tool_input: Record) -> list[Record]:
        """It asks with a form, of which each field is a question."""
        message, questions = text_in(tool_input, "message", "question"), []
        for name, field in tool_input.get("requestedSchema", {}).get("properties", {}).items():
            choice = field.get("items", field)
            titled = choice.get("oneOf") or choice.get("anyOf") or ()
            labels = choice.get("enum") or [each["title"] for each in titled]
            labels = ("Yes", "No") if field.get("type") == "boolean" else labels
            questions.append(
                {
                    "question": f"{message}\n{text_in(field, 'description', 'title') or name}",
                    "options": [{"label": label} for label in labels],
                    "multiSelect": field.get("type") == "array",
                }
            )
        return questions or [{"question": message}]

    def most_carry_ons(self) -> float:
        return 8

    def before_tool(self, verdict: Verdict, conversation: "Conversation | None") -> Record:
        if verdict.refuses or not conversation:
            return refusal(verdict.reason)
        call, output = conversation.payload, _context(verdict)
        # Leaving its sandbox is a question of its own, which it asks at the desk.
        if verdict.decision == ALLOW and not self.leaves_sandbox(call, at_desk=False):
            output["permissionDecision"] = "allow"
        if verdict.edited is None:
            return output
        if not isinstance(conversation.raw["toolArgs"], dict):
            edit = encode(verdict.edited).decode()
            return refusal(f"A person edited this call, so nothing ran. Call it again: {edit}")
        names = _NAMES.get(call["tool_name"], {})
        return output | {"modifiedArgs": to_native(verdict.edited, names)}

    def output(
        self, moment: str, event: str, verdict: Verdict, conversation: "Conversation | None"
    ) -> Record:
        if moment == harness.BEFORE_TOOL or verdict.decision == CARRY_ON:
            return super().output(moment, event, verdict, conversation)
        return _context(verdict)

    def notes_folders(self, transcript: str) -> list[str]:
        return [os.path.join(os.path.dirname(transcript), name) for name in ("plan.md", "files")]

    def failure_in(self, line: Record) -> str:
        return text_in(line["data"], "message") if line["type"] == "session.error" else ""

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "session.usage_record":
            return None
        usage = line["data"]["usage"]
        cached = usage.get("cacheReadTokens") or 0, usage.get("cacheWriteTokens") or 0
        return (
            line["id"],
            usage["model"],
            tokens(usage["inputTokens"], usage["outputTokens"], *cached),
        )


def refusal(reason: str) -> Record:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _context(verdict: Verdict) -> Record:
    return {"additionalContext": verdict.context} if verdict.context else {}


def _input_of(tool: str, given: object) -> object:
    if isinstance(given, str):
        given = {"command": given} if tool == "apply_patch" else decode(given.encode())
    return to_common(given, _NAMES.get(tool, {})) if isinstance(given, dict) else given

"""Codex. It takes any output that it does not expect for a failed hook, so this says little."""

import os
import time

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import BOOKKEEPING, Harness, Reply, specific, tokens
from chips.hooks.verdict import ALLOW, Verdict

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

# A tool's name comes run together with its namespace, which differs by model.
_NAMESPACES = ("collaboration", "multi_agent_v1", "clock__", "clock")
_KINDS = {
    **dict.fromkeys(("update_plan", "create_goal", "get_goal", "update_goal"), BOOKKEEPING),
    **dict.fromkeys(("wait_agent", "list_agents", "list_agent_models"), BOOKKEEPING),
    **dict.fromkeys(("close_agent", "interrupt_agent", "send_message", "send_input"), BOOKKEEPING),
    **dict.fromkeys(("sleep", "curr_time", "tool_search"), BOOKKEEPING),
    "send_message_to_user_async": BOOKKEEPING,
    **dict.fromkeys(("spawn_agent", "followup_task", "resume_agent"), "agent.start"),
    **dict.fromkeys(("request_user_input", "request_user_input_async"), harness.QUESTION),
    "Bash": harness.SHELL,
    "apply_patch": harness.WRITE,
    "view_image": harness.READ,
}
_REMARKS: dict[str, tuple[str, ...]] = dict.fromkeys(("Bash", "apply_patch"), ("description",))
_BRIEFING = (
    "A person supervises you through Chips, and may be asked to approve any tool call. So a script"
    " that is still running, with no output, is probably waiting for their answer. That can take"
    " hours. Wait on its cell with the longest yield time. Do not repeat the call or work round it."
)


class Codex(Harness):
    name = "codex"
    title = "Codex"
    moments = harness.COMMON_MOMENTS | {"Interrupt": harness.INTERRUPT}
    kinds = _KINDS
    remarks = _REMARKS
    to_do_tools = ("update_plan",)
    transcript_marks = (b'"token_count"', b'"turn_context"', b'"task_complete"')
    reply_ids_are_unique = False

    def hook_shell(self) -> str:
        import pwd

        return pwd.getpwuid(os.getuid()).pw_shell

    def kind_of(self, tool: str, payload: Record) -> str:
        if tool == "Bash" and _is_only_a_patch(payload["tool_input"].get("command")):
            return harness.WRITE
        bare = next(
            (tool.removeprefix(each) for each in _NAMESPACES if tool.startswith(each)), tool
        )
        return self.kinds.get(bare) or super().kind_of(tool, payload)

    def recognises(self, raw: Record) -> int:
        return 2 if "turn_id" in raw else 0

    def leaves_sandbox(self, payload: Record, at_desk: bool) -> bool:
        """No hook is shown the request to leave it, so any prompt for a command may be one."""
        return at_desk and payload["tool_name"] == "Bash"

    def questions_in(self, tool_input: Record) -> list[Record]:
        return [
            {
                "question": text_in(each, "question", "title"),
                "options": [
                    {"label": option} if isinstance(option, str) else option
                    for option in each.get("options") or ()
                ],
            }
            for each in super().questions_in(tool_input)
        ]

    def runs_tools_from_scripts(self, payload: Record) -> bool:
        model = text_in(payload, "model")
        return model.startswith(("gpt-", "codex-")) and model != "gpt-5.5"

    def briefing(self, payload: Record) -> str:
        return _BRIEFING if self.runs_tools_from_scripts(payload) else ""

    def before_tool(self, verdict: Verdict, conversation: "Conversation | None") -> Record:
        if verdict.refuses:
            return super().before_tool(verdict, conversation)
        return specific(
            "PreToolUse",
            permissionDecision=None if verdict.edited is None else "allow",
            updatedInput=verdict.edited,
            additionalContext=verdict.context,
        )

    def desk_prompt(self, verdict: Verdict) -> Record:
        if verdict.refuses:
            refusal = {"behavior": "deny", "message": verdict.reason}
            return specific("PermissionRequest", decision=refusal)
        allowed = verdict.decision == ALLOW
        return specific("PermissionRequest", decision={"behavior": "allow"} if allowed else None)

    def transcripts(self, main: str, session_ref: str) -> list[str]:
        """A subagent's is in the folder of the day that it began, and opens with its session."""
        day = os.path.dirname(main)
        sessions, now = os.path.normpath(f"{day}/../../.."), time.time()
        recent = (time.strftime("%Y/%m/%d", time.localtime(now - ago)) for ago in (0, 86400))
        found = [main]
        for folder in {day, *(f"{sessions}/{each}" for each in recent)}:
            for name in os.listdir(folder) if os.path.isdir(folder) else ():
                if name.endswith(".jsonl") and _is_of_session(f"{folder}/{name}", session_ref):
                    found.append(f"{folder}/{name}")
        return found

    def model_in(self, line: Record) -> str:
        return text_in(line["payload"], "model") if line.get("type") == "turn_context" else ""

    def failure_in(self, line: Record) -> str:
        is_end = line["payload"].get("type") == "task_complete"
        return text_in(line["payload"].get("error"), "message") if is_end else ""

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "event_msg" or line["payload"]["type"] != "token_count":
            return None
        info = line["payload"]["info"]
        last = info["last_token_usage"]
        cached = last.get("cached_input_tokens") or 0, last.get("cache_write_input_tokens") or 0
        used = tokens(last["input_tokens"], last["output_tokens"], *cached)
        # A line is repeated until the running total moves, so the total names the reply.
        return str(info["total_token_usage"]["total_tokens"]), "", used


def _is_of_session(path: str, session_ref: str) -> bool:
    try:
        with open(path, "rb") as file:
            return f'"session_id":"{session_ref}"'.encode() in file.read(1024)
    except OSError:
        return False


def _is_only_a_patch(command: object) -> bool:
    """Whether a shell would pass one literal here-document to apply_patch, and do no more."""
    if not (isinstance(command, str) and command.startswith("apply_patch <<")):
        return False
    first, *lines = command.rstrip("\n").split("\n")
    mark = first.removeprefix("apply_patch <<").strip(" ").strip("'\"")
    quoted = first.removeprefix("apply_patch <<").strip(" ") in (f"'{mark}'", f'"{mark}"')
    return quoted and mark.isidentifier() and lines[-1:] == [mark] and lines.count(mark) == 1

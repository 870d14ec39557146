"""Codex. It takes any output that it does not expect for a failed hook, so this says little."""

import os

from chips.client.values import Record
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import BOOKKEEPING, Harness, Reply, folder_from, specific, tokens
from chips.hooks.harnesses.claude_code.dialect import MOMENTS
from chips.hooks.verdict import ALLOW, Verdict

_KINDS = {
    **dict.fromkeys(("update_plan", "create_goal", "get_goal", "update_goal"), BOOKKEEPING),
    **dict.fromkeys(("wait_agent", "list_agent_models", "tool_search"), BOOKKEEPING),
    **dict.fromkeys(("multi_agent_v1wait_agent", "multi_agent_v1close_agent"), BOOKKEEPING),
    "Bash": harness.SHELL,
    "apply_patch": harness.WRITE,
    "view_image": harness.READ,
    "spawn_agent": "agent.start",
    "request_user_input": harness.QUESTION,
}


class Codex(Harness):
    name = "codex"
    title = "Codex"
    program = "codex"
    moments = MOMENTS | {"Interrupt": harness.INTERRUPT}
    kinds = _KINDS

    def settings_path(self) -> str:
        return os.path.join(folder_from("CODEX_HOME", "~/.codex"), "hooks.json")

    def hook_shell(self) -> str:
        import pwd

        return pwd.getpwuid(os.getuid()).pw_shell

    def kind_of(self, tool: str, payload: Record) -> str:
        if tool == "Bash" and _is_only_a_patch(payload["tool_input"].get("command")):
            return harness.WRITE
        return super().kind_of(tool, payload)

    def before_tool(self, verdict: Verdict) -> Record:
        if verdict.refuses:
            return specific(
                "PreToolUse", permissionDecision="deny", permissionDecisionReason=verdict.reason
            )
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

    def reply_in(self, line: Record) -> Reply | None:
        if line.get("type") != "event_msg" or line["payload"]["type"] != "token_count":
            return None
        info = line["payload"]["info"]
        last = info["last_token_usage"]
        cached = last.get("cached_input_tokens") or 0, last.get("cache_write_input_tokens") or 0
        used = tokens(last["input_tokens"], last["output_tokens"], *cached)
        # A line is repeated until the running total moves, so the total names the reply.
        return str(info["total_token_usage"]["total_tokens"]), "", used


def _is_only_a_patch(command: object) -> bool:
    """Whether a shell would pass one literal here-document to apply_patch, and do no more."""
    if not (isinstance(command, str) and command.startswith("apply_patch <<")):
        return False
    first, *lines = command.rstrip("\n").split("\n")
    mark = first.removeprefix("apply_patch <<").strip(" ").strip("'\"")
    quoted = first.removeprefix("apply_patch <<").strip(" ") in (f"'{mark}'", f'"{mark}"')
    return quoted and mark.isidentifier() and lines[-1:] == [mark] and lines.count(mark) == 1

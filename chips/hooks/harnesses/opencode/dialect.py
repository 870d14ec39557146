"""OpenCode. It has plugins rather than hooks: `plugin.js` runs these as Claude Code would."""

import os

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as harness
from chips.hooks.harnesses.base import BOOKKEEPING, Harness, Reply, tokens
from chips.hooks.harnesses.renaming import to_common, to_native
from chips.hooks.verdict import ALLOW, CARRY_ON, STOP, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

_MOMENTS = harness.COMMON_MOMENTS | {"StopFailure": harness.FAILURE, "Interrupt": harness.INTERRUPT}
_KINDS = {
    **dict.fromkeys(("read", "glob", "grep", "list", "lsp"), harness.READ),
    **dict.fromkeys(("write", "edit", "apply_patch"), harness.WRITE),
    **dict.fromkeys(("todowrite", "todoread", "skill", "plan_enter", "invalid"), BOOKKEEPING),
    "bash": harness.SHELL,
    "webfetch": "web.fetch",
    "websearch": "web.search",
    "task": "agent.start",
    "question": harness.QUESTION,
    "plan_exit": harness.PLAN,
}
_FILE = {"filePath": "file_path"}
_NAMES = {
    "read": _FILE,
    "write": _FILE,
    "edit": _FILE
    | {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"},
    "apply_patch": {"patchText": "command"},
}


class OpenCode(Harness):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    moments = _MOMENTS
    kinds = _KINDS
    to_do_tools = ("todowrite",)
    prompts_beside_the_card = True
    hears_context_before_tool = False

    def payload(self, raw: Record, event: str) -> Record:
        if not isinstance(given := raw.get("tool_input"), dict):
            return raw
        return raw | {"tool_input": to_common(given, _NAMES.get(text_in(raw, "tool_name"), {}))}

    def folder_of(self, payload: Record, cwd: str) -> str:
        within = text_in(payload["tool_input"], "workdir") if payload["tool_name"] == "bash" else ""
        return os.path.normpath(os.path.join(cwd, within))

    def questions_in(self, tool_input: Record) -> list[Record]:
        asked = super().questions_in(tool_input)
        return [each | {"multiSelect": each.get("multiple")} for each in asked]

    def output(
        self, moment: str, event: str, verdict: Verdict, conversation: "Conversation | None"
    ) -> Record:
        """What `plugin.js` reads."""
        if verdict.refuses:
            return {"decision": "deny", "reason": verdict.reason, "stop": verdict.decision == STOP}
        if verdict.decision == CARRY_ON:
            return {"instruction": verdict.reason}
        edited = None
        if conversation and verdict.edited is not None:
            edited = to_native(verdict.edited, _NAMES.get(conversation.payload["tool_name"], {}))
        output = {
            "decision": "allow" if verdict.decision == ALLOW else None,
            "edited": edited,
            "context": verdict.context,
            "notice": verdict.notice,
        }
        return {name: value for name, value in output.items() if value}

    def reply_in(self, line: Record) -> Reply | None:
        counts = line["tokens"]
        read, written = counts["cache"]["read"], counts["cache"]["write"]
        output = counts["output"] + counts["reasoning"]
        return (
            line["id"],
            line["modelID"],
            tokens(counts["input"] + read + written, output, read, written),
        )

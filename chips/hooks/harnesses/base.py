"""What the adapter must know about a harness. The defaults are what most of them share."""

import os

from chips.client.values import Record
from chips.hooks.verdict import CARRY_ON, Verdict

# The moments at which hooks run, whatever a harness calls them.
SESSION_START = "session start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
DESK_PROMPT = "desk prompt"
AFTER_TOOL = "after tool"
TURN_END = "turn end"
INTERRUPT = "interrupt"
SESSION_END = "session end"
WAITING_MOMENTS = (BEFORE_TOOL, DESK_PROMPT, TURN_END)

# Kinds that the adapter treats specially. A table may name any other.
SHELL = "shell.exec"
READ = "file.read"
WRITE = "file.write"
PLAN = "plan.approve"
QUESTION = "question"
BOOKKEEPING = "bookkeeping"

# A model's reply in a transcript: its id, the model, and its tokens as `usage` events name them.
Reply = tuple[str, str, dict[str, int]]


class Harness:
    name: str
    title: str
    program: str
    level = 2
    default_timeout = 600
    timeout_units_per_second = 1
    moments: dict[str, str]  # By event.
    kinds: dict[str, str]  # By tool.
    # Whether it shows questions and plans as desk prompts, which a hook can answer alongside.
    prompts_for_questions = False
    hears_context_before_tool = True
    edits_at_desk_prompt = False
    asks_at_desk_when_told = False
    carry_on_decision = "block"

    def settings_path(self) -> str:
        raise NotImplementedError

    def hook_shell(self) -> str:
        """The shell that runs its hooks."""
        return "/bin/sh"

    def reply_in(self, line: Record) -> Reply | None:
        raise NotImplementedError

    def before_tool(self, verdict: Verdict) -> Record:
        raise NotImplementedError

    def desk_prompt(self, verdict: Verdict) -> Record:
        return {}

    def kind_of(self, tool: str, payload: Record) -> str:
        if tool.startswith("mcp__"):
            return "mcp." + tool.removeprefix("mcp__").replace("__", ".", 1)
        # The last part keeps a stranger that is called "search" from passing for a read.
        return self.kinds.get(tool) or f"tool.{tool}.call"

    def transcripts(self, main: str) -> list[str]:
        return [main]

    def notes_folders(self, transcript: str) -> list[str]:
        """Where it keeps its own plans and notes, outside the project."""
        return []

    def output(self, moment: str, event: str, verdict: Verdict) -> Record:
        if moment == BEFORE_TOOL:
            return self.before_tool(verdict)
        if moment == DESK_PROMPT:
            return self.desk_prompt(verdict)
        if verdict.decision == CARRY_ON:
            return {"decision": self.carry_on_decision, "reason": verdict.reason}
        if verdict.notice:
            return {"systemMessage": verdict.notice}
        return specific(event, additionalContext=verdict.context)


def specific(event: str, **fields: object) -> Record:
    """The fields that have a value, in the envelope that all three harnesses read."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    return {"hookSpecificOutput": {"hookEventName": event, **given}} if given else {}


def folder_from(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def tokens(input_: int, output: int, cache_read: int, cache_write: int = 0) -> dict[str, int]:
    return {
        "input_tokens": input_,
        "output_tokens": output,
        "cache_read_tokens": cache_read,
        "cache_write_tokens": cache_write,
    }

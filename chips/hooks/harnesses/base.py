"""What the adapter must know about a harness. The defaults are what most of them share."""

import os

from chips.client.values import Record, text_in
from chips.hooks.verdict import CARRY_ON, Verdict

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.conversation import Conversation

# The moments at which hooks run, whatever a harness calls them.
SESSION_START = "session start"
PROMPT = "prompt"
EXPANSION = "expansion"  # A prompt that names a skill is about to become its text.
BEFORE_TOOL = "before tool"
DESK_PROMPT = "desk prompt"
AFTER_TOOL = "after tool"
TURN_END = "turn end"
FAILURE = "failure"  # The turn ended because the model's API failed.
INTERRUPT = "interrupt"
SESSION_END = "session end"
GATING_MOMENTS = (BEFORE_TOOL, EXPANSION)
WAITING_MOMENTS = (*GATING_MOMENTS, DESK_PROMPT, TURN_END)

# The names that several harnesses give them.
COMMON_MOMENTS = {
    "SessionStart": SESSION_START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PermissionRequest": DESK_PROMPT,
    "PostToolUse": AFTER_TOOL,
    "Stop": TURN_END,
    "SessionEnd": SESSION_END,
}

# Kinds that the adapter treats specially. A table may name any other.
SHELL = "shell.exec"
READ = "file.read"
WRITE = "file.write"
PLAN = "plan.approve"
QUESTION = "question"
BOOKKEEPING = "bookkeeping"

# A model's reply in a transcript: its id, the model, and its tokens as `usage` events name them.
Reply = tuple[str, str, dict[str, int]]
# A call that a transcript shows to be over: its id, tool and input, and whether it ran.
EndedCall = tuple[str, str, object, bool]


class Harness:
    """On its own, it stands for a harness that is not known yet, and can only refuse."""

    name = "HARNESS"
    title: str
    default_timeout = 600
    moments: dict[str, str] = {}  # noqa: RUF012  # By event.
    kinds: dict[str, str]  # By tool.
    # By tool, the fields of its input that only comment on it.
    remarks: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    to_do_tools: tuple[str, ...] = ()
    # Whether it shows questions and plans as desk prompts, which a hook can answer alongside.
    prompts_for_questions = False
    prompts_beside_the_card = False
    hears_context_before_tool = True
    edits_at_desk_prompt = False
    asks_at_desk_when_told = False
    # If so, a person's yes gives the input again, in case another hook has rewritten it.
    lets_last_hook_choose_input = False
    carry_on_decision = "block"
    # Only a transcript's lines that hold one of these are read.
    transcript_marks: tuple[bytes, ...] = (b'tokens"',)
    transcript_shows_calls = False
    reply_ids_are_unique = True

    def hook_shell(self) -> str:
        """The shell that runs its hooks."""
        return "/bin/sh"

    # What a hook is given.

    def recognises(self, raw: Record) -> int:
        """How sure it is, from 0 to 2, that it wrote this input."""
        return 0

    def payload(self, raw: Record, event: str) -> Record:
        """The input, with its fields under the names that most harnesses give them."""
        return raw

    def kind_of(self, tool: str, payload: Record) -> str:
        if tool.startswith("mcp__"):
            return "mcp." + tool.removeprefix("mcp__").replace("__", ".", 1)
        # The last part keeps a stranger that is called "search" from passing for a read.
        return self.kinds.get(tool) or f"tool.{tool}.call"

    def folder_of(self, payload: Record, cwd: str) -> str:
        """Where the call runs."""
        return cwd

    def leaves_sandbox(self, payload: Record, at_desk: bool) -> bool:
        """Whether a yes to this command, at this moment, may let it out of the sandbox."""
        return False

    def commands_within(self, payload: Record) -> list[str] | None:
        """The commands that a call or a prompt runs with no hook of their own. None if unknown."""
        return []

    def as_a_call(self, command: str, number: int, payload: Record) -> Record:
        """The payload that one of those would have had."""
        raise NotImplementedError

    def questions_in(self, tool_input: Record) -> list[Record]:
        """Each has its `question`, and may have `multiSelect` and `options` with a `label`."""
        asked = tool_input.get("questions")
        return asked if isinstance(asked, list) else []

    def plan_file(self, payload: Record) -> str | None:
        return None

    def to_dos(self, tool: str, tool_input: Record) -> list[str]:
        items = tool_input.get("todos") or tool_input.get("plan")
        if tool not in self.to_do_tools or not isinstance(items, list):
            return []
        return list(filter(None, (text_in(i, "content", "description", "step") for i in items)))

    def notes_folders(self, transcript: str) -> list[str]:
        """Where it keeps its own plans and notes, outside the project."""
        return []

    # Its turns.

    def prompts_scheduled_in(self, payload: Record) -> list[str] | None:
        """The prompts that a call has it give itself later, or all of them as a turn ends."""
        return None

    def prompted_itself(self, payload: Record, has_schedule: bool) -> bool:
        return False

    def has_subagents_at_work(self, payload: Record) -> bool:
        return False

    def runs_tools_from_scripts(self, payload: Record) -> bool:
        """If so, the model goes on while a call waits."""
        return False

    def briefing(self, payload: Record) -> str:
        """What its model must be told of Chips at the start."""
        return ""

    def most_carry_ons(self) -> float:
        """How many instructions in a row it takes from the hook that ends a turn."""
        return float("inf")

    # Its transcripts.

    def transcripts(self, main: str, session_ref: str) -> list[str]:
        return [main]

    def reply_in(self, line: Record) -> Reply | None:
        return None

    def model_in(self, line: Record) -> str:
        """The model of the replies that follow, if they do not name their own."""
        return ""

    def failure_in(self, line: Record) -> str:
        """Why the turn failed, if no hook says."""
        return ""

    def calls_ended_in(self, line: Record) -> list[EndedCall]:
        return []

    def call_begun_in(self, line: Record, use_id: str) -> tuple[str, object] | None:
        """The tool and input, where the line that ends a call does not give them."""
        return None

    # What a hook says.

    def after_edit(self, original: Record, edited: Record) -> Record:
        """The input that runs when a hook gives an edit."""
        return edited

    def before_tool(self, verdict: Verdict, conversation: "Conversation | None") -> Record:
        if not verdict.refuses:
            return {}
        return specific(
            "PreToolUse", permissionDecision="deny", permissionDecisionReason=verdict.reason
        )

    def desk_prompt(self, verdict: Verdict) -> Record:
        return {}

    def output(
        self, moment: str, event: str, verdict: Verdict, conversation: "Conversation | None"
    ) -> Record:
        if moment == BEFORE_TOOL:
            return self.before_tool(verdict, conversation)
        if moment == DESK_PROMPT:
            return self.desk_prompt(verdict)
        if verdict.decision == CARRY_ON:
            return {"decision": self.carry_on_decision, "reason": verdict.reason}
        if verdict.refuses:
            return {"decision": "block", "reason": verdict.reason}
        if verdict.notice:
            return {"systemMessage": verdict.notice}
        return specific(event, additionalContext=verdict.context)


def specific(event: str, **fields: object) -> Record:
    """The fields that have a value, in the envelope that most harnesses read."""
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

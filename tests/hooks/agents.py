"""Plays a harness: runs the real `chips-hook` on payloads that were recorded from the real ones."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from attrs import frozen

from chips.hooks.lines import program
from tests.support.servers import until

PAYLOADS = Path(__file__).with_name("payloads")
HARNESSES = ("claude-code", "codex", "gemini")
_GEMINI_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


def variables_of(harness):
    return {
        "CHIPS_URL": harness.server.url,
        "CHIPS_HARNESS_ID": harness.id,
        "CHIPS_HARNESS_TOKEN": harness.token,
    }


def pending(harness, kind="approvals"):
    return harness.get(f"/{kind}", state="pending", harness_id=harness.id)[kind][::-1]


def cards(harness, count, kind="approvals"):
    """The harness's open asks, oldest first, once there are so many."""
    until(lambda: len(pending(harness, kind)) == count)
    return pending(harness, kind)


@frozen
class Said:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout or "{}")

    @property
    def specific(self):
        return self.json.get("hookSpecificOutput", {})

    @property
    def decision(self):
        at_desk = self.specific.get("decision", {}).get("behavior")
        return at_desk or self.specific.get("permissionDecision") or self.json.get("decision")

    @property
    def silent(self):
        return (self.status, self.stdout, self.stderr) == (0, "", "")

    @property
    def blocks(self):
        """In all three ways at once."""
        return self.status == 2 and self.decision == "deny" and bool(self.stderr)


class Running(subprocess.Popen):
    def said(self):
        stdout, stderr = self.communicate(timeout=30)
        return Said(self.returncode, stdout, stderr)


class Agent:
    def __init__(self, name, harness, folder):
        self.name, self.harness, self.folder = name, harness, folder
        self.project = folder / "shop"
        self.project.mkdir(exist_ok=True)
        self.transcript = folder / "chats/transcript.jsonl"
        self.transcript.parent.mkdir(exist_ok=True)
        self.env = {"PATH": os.defpath, "HOME": str(folder), **variables_of(harness)}
        self.state = folder / ".local/share/chips/harnesses/conversations"
        self.started = []

    def payload(self, event, **fields):
        event = _GEMINI_EVENTS.get(event, event) if self.name == "gemini" else event
        recorded = json.loads((PAYLOADS / self.name / f"{event}.json").read_text())
        if "command" in fields:
            fields["tool_input"] = {"command": fields.pop("command")}
        here = {"cwd": str(self.project), "transcript_path": str(self.transcript)}
        return recorded | here | {"session_id": "one-conversation"} | fields

    def spawn(self, command, stdin):
        path = self.folder / f"stdin-{len(self.started)}"
        path.write_bytes(stdin)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with path.open() as file:
            self.started.append(Running(command, stdin=file, env=self.env, **pipes))
        return self.started[-1]

    def start(self, event, **fields):
        payload = self.payload(event, **fields)
        command = [*program(), self.name, payload["hook_event_name"]]
        return self.spawn(command, json.dumps(payload).encode())

    def hook(self, event, **fields):
        return self.start(event, **fields).said()

    def card(self, kind="approvals"):
        return cards(self.harness, 1, kind)[0]

    def decide(self, decision="approved", **fields):
        """The owner answers the one open card."""
        approval_id = self.card()["approval_id"]
        assert self.harness.server.owner.decide(approval_id, decision, **fields).status == 201
        return approval_id

    def runs(self):
        return self.harness.get("/runs", harness_id=self.harness.id)["runs"][::-1]

    def direct(self, event_type, **fields):
        """The owner pauses, steers or stops the latest run."""
        sent = self.harness.server.owner.send(
            event_type, run_id=self.runs()[-1]["run_id"], **fields
        )
        assert sent.status == 201, sent.content

    def end(self):
        for process in self.started:
            with process:
                process.kill()
        shutil.rmtree(self.state, ignore_errors=True)  # Which ends its reporters.

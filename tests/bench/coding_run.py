"""The events of a made-up run of a coding agent: mostly reads, some edits, a few pushes."""

from decimal import Decimal

from chips.core.ids import new_id

_COMMANDS = (
    *("git status", "git diff --stat", "ls -la src", "grep -rn parse_{n} src | head -20"),
    *("pytest tests/test_{n}.py -x", "npm test", "cat src/module_{n}.py"),
    *("npm install left-pad@1.{n}.0", "git push origin fix-{n}", "rm -rf build/{n}"),
)
_CODE = "    total = sum(line.price * line.count for line in order.lines)\n"


def question(ask_id):
    options = [{"value": name, "label": name.title()} for name in ("keep", "drop")]
    asked = {"question_id": "old", "prompt": "Keep the old format?", "options": options}
    return {"type": "question.ask", "ask_id": ask_id, "questions": [asked]}


ANSWERS = [{"question_id": "old", "values": ["keep"]}]


def edit(path, lines):
    """The fields of an ask to edit a file."""
    return {
        "action": {"kind": "file.edit", "input": {"file_path": path, "new_string": _CODE * lines}},
        "preview": {"format": "diff", "body": f"+{_CODE}" * lines},
    }


def _tool_call(chance):
    number, kind = chance.randrange(500), chance.random()
    path = f"src/module_{number}.py"
    if kind < 0.4:
        return {"action": {"kind": "file.read", "input": {"file_path": path}}}
    if kind < 0.85:
        command = chance.choice(_COMMANDS).format(n=number)
        return {"action": {"kind": "shell.exec", "input": {"command": command}}}
    return edit(path, chance.randint(1, 20))


def _turn(chance, number):
    yield {"type": "approval.request", "approval_id": new_id("apr"), **_tool_call(chance)}
    yield {"type": "step.log", "step_id": f"step-{number}", "status": "done", "duration_ms": 40}
    if chance.random() < 0.5:
        tokens = {"input_tokens": chance.randrange(90_000), "output_tokens": chance.randrange(900)}
        cost = {"usd": Decimal(chance.randrange(500)) / 10_000}
        yield {"type": "usage", "scope": "step", "model": "gpt-5", "cost": cost, **tokens}
    if chance.random() < 0.2:
        yield {"type": "run.status", "phase": "working", "verb_phrase": "Fixing the tests"}
    if chance.random() < 0.01:
        yield question(new_id("qst"))
    if chance.random() < 0.01:
        yield {"type": "run.steer", "text": "Leave the public names as they are."}


def events(chance, space_id):
    place = {"run_id": new_id("run"), "space_id": space_id}
    yield {"type": "run.started", "goal": f"Fix bug {chance.randrange(10_000)}", **place}
    for number in range(chance.randint(5, 60)):
        yield from (fields | place for fields in _turn(chance, number))
    yield {"type": "run.completed", "summary": "Fixed, with a test.", **place}

"""How Gemini's own policy learns what Chips said, since it asks again after a hook's yes.

The hook adds a secret stamp to a call's arguments, and the rules in `policy` match it. So they
fail closed: a call whose hook did not run has no stamp, and Gemini asks about it.
"""

from chips.client.values import Record, text_in

_FIELD = "chips"
_SHELL = "run_shell_command"
_WRITES = ("write_file", "replace")
_TOOLS = (*_WRITES, "web_fetch")
# Each part of a compound command is judged alone, with only its folder, so the stamp goes there.
_DETOUR = "/.chips-"

_POLICY = """\
# Written by `chips connect gemini`. Your own rules win, since these have the lowest priorities.

# A person or a rule said yes in Chips.
[[rule]]
toolName = "{shell}"
argsPattern = '\\x00"dir_path":"[^"]*/\\.chips-{secret}/\\.\\."'
decision = "allow"
priority = 2
modes = ["default", "autoEdit"]
allowRedirection = true
allowCommandSubstitution = true

[[rule]]
toolName = {tools}
argsPattern = '\\x00"{field}":"{secret}-yes"'
decision = "allow"
priority = 2
modes = ["default", "autoEdit", "yolo"]

# The modes that do not ask about writes still do when the hook could not start.
[[rule]]
toolName = {writes}
argsPattern = '\\x00"{field}":"{secret}-seen"'
decision = "allow"
priority = 1
modes = ["autoEdit", "yolo"]

[[rule]]
toolName = {writes}
argsPattern = '.'
decision = "ask_user"
priority = 0
modes = ["autoEdit", "yolo"]
"""


def policy(secret: str) -> str:
    tools, writes = list(_TOOLS), list(_WRITES)
    return _POLICY.format(secret=secret, field=_FIELD, shell=_SHELL, tools=tools, writes=writes)


def stamped(tool: str, tool_input: Record, secret: str, is_yes: bool) -> Record:
    if tool == _SHELL and is_yes:
        folder = text_in(tool_input, "dir_path") or "."
        return tool_input | {"dir_path": f"{folder}{_DETOUR}{secret}/.."}
    if tool in (_TOOLS if is_yes else _WRITES):
        return tool_input | {_FIELD: f"{secret}-{'yes' if is_yes else 'seen'}"}
    return tool_input


def unstamped(tool: str, tool_input: Record) -> Record:
    """As the model wrote it. One that copies a stamp from its history gains nothing by it."""
    if tool in _TOOLS:
        return {name: value for name, value in tool_input.items() if name != _FIELD}
    folder, found, rest = text_in(tool_input, "dir_path").rpartition(_DETOUR)
    if not (tool == _SHELL and found and rest.partition("/")[2] == ".."):
        return tool_input
    others = {name: value for name, value in tool_input.items() if name != "dir_path"}
    return others if folder == "." else unstamped(tool, others | {"dir_path": folder})

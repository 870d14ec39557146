"""What `chips doctor` finds, each time beside what the real harness does."""

import json
import os
import select
import shlex
import shutil
import sysconfig
from unittest import mock

import pytest

from chips.hooks.harnesses.codex.trust import set_trust
from chips.hooks.harnesses.setup import is_ours
from tests.system.harnesses.programs import ClaudeCode, Codex, Copilot, Gemini, OpenCode
from tests.system.harnesses.test_connect import write

PROJECTS_SWITCHES = {Gemini: ".gemini/settings.json", Copilot: ".github/copilot/settings.json"}
UNHEARD = "Tools ran in 1 recent conversation that Chips never heard of"


def change(path, edit):
    values = json.loads(path.read_text()) if path.exists() else {}
    edit(values)
    write(path, json.dumps(values))


def gate(values, event="PreToolUse"):
    return values["hooks"][event][0]["hooks"][0]


def test_doctor_says_how_to_reach_a_phone_and_which_set_up_this_is(machine_with):
    said = machine_with(Gemini, level=1).chips("doctor")
    assert said.status == 0 and "tailscale serve" in said.stdout
    assert "a shared account" in said.stdout and "another version" not in said.stdout


def never_refusing(values):
    gate(values)["command"] += " >/dev/null; true"


@pytest.mark.parametrize(
    ("program", "edit", "named"),
    [
        (ClaudeCode, lambda values: values.update(disableAllHooks=True), "disableAllHooks"),
        (ClaudeCode, lambda values: values.update(env={"CLAUDE_CODE_SAFE_MODE": "1"}), "SAFE"),
        (ClaudeCode, lambda values: values["hooks"].pop("Stop"), "missing: Stop"),
        (ClaudeCode, lambda values: gate(values).pop("timeout"), "too short"),
        (ClaudeCode, lambda values: gate(values).update({"async": True}), "changed"),
        (ClaudeCode, never_refusing, "changed"),
        (ClaudeCode, lambda values: values["hooks"]["Stop"][0].update(matcher="X"), "matcher"),
        (Codex, lambda values: gate(values).update(timeout=99_999), "does not trust"),
        (Gemini, lambda values: gate(values, "BeforeTool").update(timeout=2**31), "at once"),
        (Gemini, lambda values: values.update(hooksConfig={"enabled": False}), "hooksConfig"),
        (Copilot, lambda values: values.update(disableAllHooks=True), "was changed"),
    ],
)
def test_doctor_finds_what_keeps_hooks_from_working(machine_with, program, edit, named):
    machine = machine_with(program, level=1)
    change(machine.settings, edit)
    assert named in machine.faults()


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("shop/.claude/settings.local.json", {"disableAllHooks": True}),
        (".claude/remote-settings.json", {"strictPluginOnlyCustomization": ["hooks"]}),
    ],
)
def test_doctor_reads_claude_codes_other_settings_from_any_folder(machine_with, path, values):
    machine = machine_with(ClaudeCode, level=1)
    write(machine.home / path, json.dumps(values))
    machine.project = machine.home / "tmp"
    assert f"{next(iter(values))} in {machine.home / path}" in machine.faults()


def test_a_broken_plugin_is_found_although_opencode_says_nothing(machine_with):
    machine = machine_with(OpenCode, level=1)
    machine.settings.write_text(machine.settings.read_text()[:-40])
    assert "chips.js was changed" in machine.faults()
    machine.connect()
    assert machine.faults() == ""


@pytest.mark.parametrize(
    ("program", "options", "variables"),
    [
        (ClaudeCode, ("--setting-sources", "project"), {}),
        (ClaudeCode, (), {"CLAUDE_CODE_SAFE_MODE": "1"}),
        (Codex, ("--disable", "hooks"), {}),
        (Gemini, (), {}),
        (Copilot, (), {}),
        (OpenCode, ("--pure",), {}),
    ],
)
def test_a_conversation_that_ran_without_hooks_is_found(machine_with, program, options, variables):
    machine = machine_with(program, level=3)
    machine.start(program.shell("touch heard")).said()
    assert machine.faults() == ""
    off = machine.project / PROJECTS_SWITCHES.get(program, ".unused")
    write(off, '{"disableAllHooks": true, "hooksConfig": {"enabled": false}}')
    usual, machine.env = machine.env, machine.env | variables
    machine.start(program.shell("touch unheard"), command=(*program.headless, *options)).said()
    machine.env = usual
    off.unlink()
    assert (machine.made(), len(machine.listed("approvals"))) == ({"heard", "unheard"}, 1)
    assert UNHEARD in (found := machine.faults()) and str(machine.project) in found
    machine.connect()
    assert machine.faults() == ""


def test_a_state_folder_that_cannot_be_written_is_found(machine_with):
    machine = machine_with(ClaudeCode, level=1)
    folder = machine.token_file.with_name("conversations")
    shutil.rmtree(folder, ignore_errors=True)
    folder.touch()
    assert "conversations" in machine.faults()


@pytest.mark.parametrize("program", [ClaudeCode, OpenCode])
def test_chips_up_and_doctor_notice_a_moved_installation(machine_with, postgres, program):
    machine = machine_with(program, level=1)
    for path in (machine.settings, machine.token_file):
        path.write_text(path.read_text().replace("/chips-hook", "/moved/chips-hook"))
    assert "/moved/chips-hook, which is gone" in machine.faults()
    up = machine.start_chips("up", "--port=0", f"--database-url={postgres.new_database()}")
    select.select([up.stderr], [], [], 20)
    up.terminate()
    assert f"chips connect {program.name}" in up.said().stderr


def as_released(machine):
    """The token's file and the hooks as the first release wrote them."""
    kept = ("url", "harness_id", "harness_token", "space_id", "certfile", "expires_in", "settings")
    fields = json.loads(machine.token_file.read_text())
    machine.token_file.write_text(json.dumps({name: fields[name] for name in kept}))
    for path in fields["files"]:
        machine.home.joinpath(path).unlink()
    name, hooks = machine.program.name, {}
    for event, seconds in RELEASED_EVENTS[name].items():
        program = f"{sysconfig.get_path('scripts')}/chips-hook"
        line = shlex.join([program, name, event, "--connection", str(machine.token_file)])
        is_gate = event in ("PreToolUse", "BeforeTool")
        otherwise = '{ [ $? = 2 ] || echo "It could not run." >&2; exit 2; }' if is_gate else "true"
        entry = {"type": "command", "command": f"{line} || {otherwise}", "timeout": seconds}
        if name == "gemini":
            entry |= {"name": f"chips-{event}", "timeout": seconds * 1000}
        elif is_gate:
            entry["onFailure"] = "block"
        if name == "codex" and is_gate:
            entry["command"] = shlex.join(["/bin/sh", "-c", entry["command"]])
        hooks[event] = [{"hooks": [entry]}]
    change(machine.settings, lambda values: values.update(hooks=hooks))


WAITS = 8 * 3600 + 60
RELEASED_EVENTS = {
    "claude-code": {"SessionStart": 15, "UserPromptSubmit": 15, "PreToolUse": WAITS}
    | {"PermissionRequest": WAITS, "PostToolUse": 15, "PostToolUseFailure": 15}
    | {"Stop": WAITS, "SessionEnd": 3},
    "codex": {"SessionStart": 15, "UserPromptSubmit": 15, "PreToolUse": WAITS}
    | {"PermissionRequest": WAITS, "PostToolUse": 15, "Stop": WAITS}
    | {"SessionEnd": 3, "Interrupt": 3},
    "gemini": {"SessionStart": 15, "BeforeAgent": 15, "BeforeTool": WAITS, "AfterTool": 15}
    | {"AfterAgent": WAITS, "SessionEnd": 3},
}


@pytest.mark.parametrize("program", [ClaudeCode, Codex, Gemini])
def test_released_hooks_work_and_doctor_says_that_connecting_improves_them(machine_with, program):
    machine = machine_with(program, level=1)
    as_released(machine)
    if program is Codex:  # As its user did with /hooks.
        with mock.patch.dict(os.environ, machine.env, clear=True):
            set_trust(is_ours, trusted=True)
    agent = machine.start(program.shell("touch a"))
    machine.decide()
    agent.said()
    assert machine.made() == {"a"}
    said = machine.chips("doctor")
    assert said.status == 0 and "another version" in said.stdout
    assert ("sleeps past their timeout" in said.stdout) == (program is Gemini)
    token = machine.harness.token
    machine.connect()
    assert machine.harness.token == token
    assert "another version" not in machine.chips("doctor").stdout


def test_a_full_disk_on_the_server_is_found(fresh, machine_with, monkeypatch):
    machine = machine_with(ClaudeCode, level=1)
    full = "do $$ begin raise exception using errcode = 'disk_full'; end $$"
    monkeypatch.setattr(fresh.node, "require_room", lambda: fresh.node.database.execute(full))
    assert "disk" in machine.faults() and "chips up" not in machine.faults()

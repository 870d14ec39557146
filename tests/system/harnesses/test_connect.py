"""`chips connect`, `disconnect` and `doctor`, under a temporary HOME."""

import json
import re

import pytest

from tests.cli.test_up import self_signed
from tests.support.callers import Harness
from tests.system.harnesses.programs import ClaudeCode, Codex, Gemini


def files_of(machine):
    found = (path for path in machine.home.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found}


def faults(machine):
    said = machine.chips("doctor", "--json")
    found = [each for each in said.json["checks"] if each["status"] == "fault"]
    assert said.status == bool(found)
    return " ".join(f"{each['what']} {each['fix']}" for each in found)


def change(machine, edit):
    values = json.loads(machine.settings.read_text())
    edit(values)
    machine.settings.write_text(json.dumps(values))


def test_connect_custom_prints_only_four_exports_that_work(fresh, machine_with):
    space_id = fresh.owner.register("Releases").space_id
    options = "--name", "it's CI", "--space", space_id, "--level", "2"
    printed = machine_with(Gemini).chips("connect", "custom", *options).stdout
    lines = [re.fullmatch(r"export CHIPS_(\w+)='(.*)'", line) for line in printed.splitlines()]
    assert [line[1] for line in lines] == ["URL", "HARNESS_ID", "HARNESS_TOKEN", "SPACE_ID"]
    harness = Harness(fresh, *(line[2] for line in lines[1:]))
    assert (lines[0][2], harness.space_id) == (fresh.url, space_id)
    assert harness.ask(harness.start_run())["decided_by"] == "level"


def test_connect_custom_needs_a_name(machine_with):
    said = machine_with(Gemini).chips("connect", "custom")
    assert (said.status, said.stdout) == (2, "")


def test_connecting_twice_changes_nothing_and_disconnecting_undoes_it(machine_with, program):
    machine = machine_with(program)
    before = files_of(machine)
    assert f"Level {1 if program is Gemini else 2}: " in machine.connect().stdout
    assert machine.token_file.stat().st_mode & 0o777 == 0o600
    assert machine.harness.token not in machine.settings.read_text()
    connected, head = files_of(machine), machine.harness.get("/me")["head_seq"]
    assert "already connected" in machine.connect().stdout
    assert (files_of(machine), machine.harness.get("/me")["head_seq"]) == (connected, head)
    assert machine.chips("disconnect", program.name).status == 0
    assert files_of(machine) == before
    assert machine.harness.get("/me").status == 401


def test_rotating_a_token_keeps_the_installed_hooks_working(machine_with):
    machine = machine_with(ClaudeCode, level=1)
    old = machine.harness
    assert machine.chips("tokens", "rotate", old.id).status == 0
    assert (old.get("/me").status, faults(machine)) == (401, "")


def test_settings_that_cannot_be_parsed_are_left_alone(fresh, machine_with):
    machine = machine_with(Gemini)
    machine.settings.write_text('{"theme": ')
    before = files_of(machine)
    said = machine.chips("connect", "gemini")
    assert said.status == 1 and "left alone" in said.stderr
    assert files_of(machine) == before
    assert fresh.owner.get("/harnesses")["harnesses"] == []


def test_a_remote_machine_keeps_no_device(fresh, machine_with):
    machine = machine_with(ClaudeCode, paired=False)
    devices = fresh.owner.get("/devices")["devices"]
    remote = "--url", f"{fresh.url}/", "--code", fresh.owner.post("/pairing-codes")["code"]
    machine.connect(*remote)
    assert "already connected" in machine.connect(*remote).stdout
    assert fresh.owner.get("/devices")["devices"] == devices
    assert [path for path in machine.chips_home.rglob("*") if path.is_file()] == [
        machine.token_file
    ]
    assert faults(machine) == ""
    machine.start(ClaudeCode.shell("touch a")).said()
    assert machine.made() == {"a"} and machine.listed("approvals")


def test_the_hooks_speak_https_and_check_the_certificate(machine_with, postgres):
    host, machine = machine_with(Gemini, paired=False), machine_with(Codex, paired=False)
    certfile = self_signed(host.home / "chips.pem")
    flags = ["--port=0", f"--database-url={postgres.new_database()}", f"--certfile={certfile}"]
    up = host.start_chips("up", "--no-browser", *flags, f"--keyfile={certfile.with_suffix('.key')}")
    url = re.search(r"https://\S+", up.stdout.readline())[0]
    code = host.chips("pair", "--json").json["code"]
    machine.connect("--url", url, "--code", code, "--certfile", str(certfile))
    machine.start(Codex.shell("touch a")).said()
    self_signed(certfile)
    machine.env["CHIPS_PATIENCE"] = "0.5"
    machine.start(Codex.shell("touch b")).said()
    assert machine.made() == {"a"}
    assert machine.model_heard("certificate verify failed")


def test_a_new_token_or_level_keeps_the_harness_and_its_rules(fresh, machine_with):
    machine = machine_with(ClaudeCode, level=2)
    first, rule = machine.harness, {"match": "web.*", "decision": "deny"}
    fresh.owner.set_policy(first, 2, rule)
    [token] = fresh.owner.get(f"/harnesses/{first.id}/tokens")["tokens"]
    fresh.owner.delete(f"/harnesses/{first.id}/tokens/{token['id']}")
    assert "chips connect claude-code" in faults(machine)
    machine.connect("--level", "0")
    assert machine.harness.get(f"/harnesses/{first.id}")["policy"] == {
        "autonomy": 0,
        "rules": [rule],
    }


def test_disconnect_is_a_way_out_while_chips_is_down(fresh, machine_with):
    machine = machine_with(ClaudeCode, level=1)
    fresh.stop()
    assert "chips up" in faults(machine)
    assert machine.chips("disconnect", "claude-code").status == 0
    machine.start(ClaudeCode.shell("touch a")).said()
    assert machine.made() == {"a"}


def test_doctor_says_how_to_reach_a_phone(machine_with):
    said = machine_with(Gemini, level=1).chips("doctor")
    assert said.status == 0 and "tailscale serve" in said.stdout


@pytest.mark.parametrize(
    ("program", "edit", "named"),
    [
        (ClaudeCode, lambda values: values.update(disableAllHooks=True), "disableAllHooks"),
        (ClaudeCode, lambda values: values["hooks"].pop("Stop"), "missing: Stop"),
        (ClaudeCode, lambda values: gate(values).pop("timeout"), "too short"),
        (ClaudeCode, lambda values: gate(values).update({"async": True}), "changed"),
        (
            ClaudeCode,
            lambda values: values["hooks"]["PreToolUse"][0].update(matcher="X"),
            "matcher",
        ),
        (Gemini, lambda values: gate(values, "BeforeTool").update(timeout=2**31), "at once"),
        (Gemini, lambda values: values.update(hooksConfig={"enabled": False}), "hooksConfig"),
    ],
)
def test_doctor_finds_what_keeps_hooks_from_working(machine_with, program, edit, named):
    machine = machine_with(program, level=1)
    change(machine, edit)
    assert named in faults(machine)


def gate(values, event="PreToolUse"):
    return values["hooks"][event][0]["hooks"][0]


def test_doctor_asks_codex_whether_it_trusts_the_hooks(machine_with):
    codex = machine_with(Codex, level=1)
    assert "run /hooks" in faults(codex)
    codex.sit_down(("codex", "--no-daemon"))
    codex.until_shown("Trust all")
    codex.press("2", lambda: "\u203a 2. Trust all" in codex.screen())
    config = codex.home / ".codex/config.toml"
    codex.press("Enter", lambda: "trusted_hash" in config.read_text())
    assert faults(codex) == ""

"""`chips connect`, `disconnect` and `uninstall`, under a temporary HOME."""

import json
import re
import shutil

import pytest

from tests.cli.test_up import self_signed
from tests.support.callers import Harness
from tests.system.harnesses.programs import ClaudeCode, Codex, Copilot, Gemini, OpenCode


def files_of(machine):
    """Apart from the hooks' state, and the databases that Codex makes when it is first asked."""
    found = (path for path in machine.home.rglob("*") if path.is_file())
    found = (path for path in found if "conversations" not in path.parts)
    codex = machine.home / ".codex"
    return {
        path: path.read_bytes()
        for path in found
        if not path.is_relative_to(codex) or path.name in ("hooks.json", "config.toml")
    }


def test_connect_custom_prints_only_four_exports_that_work(fresh, machine_with):
    space_id = fresh.owner.register("Releases").space_id
    options = "--name", "it's CI", "--space", space_id, "--level", "2"
    printed = machine_with(Gemini).chips("connect", "custom", *options).stdout
    lines = [re.fullmatch(r"export CHIPS_(\w+)='(.*)'", line) for line in printed.splitlines()]
    assert [line[1] for line in lines] == ["URL", "HARNESS_ID", "HARNESS_TOKEN", "SPACE_ID"]
    harness = Harness(fresh, *(line[2] for line in lines[1:]))
    assert (lines[0][2], harness.space_id) == (fresh.url, space_id)
    assert harness.ask(harness.start_run())["decided_by"] == "level"
    assert harness.id in machine_with(Gemini).chips("connect", "custom", *options[:2]).stdout


def test_connect_custom_needs_a_name(machine_with):
    said = machine_with(Gemini).chips("connect", "custom")
    assert (said.status, said.stdout) == (2, "")


def test_connecting_twice_changes_nothing_and_disconnecting_undoes_it(machine_with, program):
    machine = machine_with(program)
    before = files_of(machine)
    assert f"Level {1 if program in (Gemini, Copilot) else 2}: " in machine.connect().stdout
    assert machine.token_file.stat().st_mode & 0o777 == 0o600
    assert machine.harness.token not in machine.settings.read_text()
    connected, head = files_of(machine), machine.harness.get("/me")["head_seq"]
    assert "already connected" in machine.connect().stdout
    assert (files_of(machine), machine.harness.get("/me")["head_seq"]) == (connected, head)
    assert machine.chips("disconnect", program.name).status == 0
    machine.token_file.with_suffix(".former").unlink()
    assert files_of(machine) == before
    assert machine.harness.get("/me").status == 401


def test_disconnecting_and_connecting_again_keeps_the_rules(fresh, machine_with):
    machine = machine_with(ClaudeCode)
    machine.connect("--name", "Mine", "--level", "3")
    first = machine.harness
    fresh.owner.register("Another")
    assert machine.chips("policy", "deny", "git push", "--harness", "claude-code").status == 0
    machine.chips("disconnect", "claude-code")
    machine.connect()
    policy = machine.harness.get(f"/harnesses/{first.id}")["policy"]
    assert (machine.harness.id, policy["autonomy"], len(policy["rules"])) == (first.id, 3, 1)


def test_rotating_a_token_keeps_the_installed_hooks_working(machine_with):
    machine = machine_with(ClaudeCode, level=1)
    old = machine.harness
    assert machine.chips("tokens", "rotate", "claude-code").status == 0
    assert (old.get("/me").status, machine.faults()) == (401, "")


@pytest.mark.parametrize(
    ("program", "spoil", "options", "words"),
    [
        (Gemini, lambda machine: machine.settings.write_text('{"theme": '), (), "left alone"),
        (Gemini, lambda machine: (machine.home / ".gemini/policies").touch(), (), "policies"),
        (Gemini, lambda machine: None, ("--space", "Nowhere"), "no space"),
        (OpenCode, lambda machine: write(machine.settings, "// Mine"), (), "left alone"),
        (Copilot, lambda machine: None, ("--url", "127.0.0.1:9", "--code", "A"), "unreachable"),
    ],
)
def test_a_failed_connect_leaves_nothing(fresh, machine_with, program, spoil, options, words):
    machine = machine_with(program)
    spoil(machine)
    before = files_of(machine), set(machine.home.rglob("*"))
    said = machine.chips("connect", program.name, *options)
    assert said.status == 1 and words in said.stderr
    assert (files_of(machine), set(machine.home.rglob("*"))) == before
    assert fresh.owner.get("/harnesses")["harnesses"] == []


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_connect_says_so_when_the_agent_is_not_protected(machine_with):
    claude, codex = machine_with(ClaudeCode), machine_with(Codex)
    write(claude.settings, '{"disableAllHooks": true}')
    codex.env["PATH"] = "/usr/bin:/bin"
    for machine, cause in ((claude, "disableAllHooks"), (codex, "/hooks")):
        said = machine.chips("connect", machine.program.name)
        assert said.status == 1 and "NOT protected" in said.stdout and cause in said.stderr


def test_connect_has_codex_trust_its_hooks_and_no_others(machine_with):
    codex = machine_with(Codex)
    theirs = {"hooks": [{"type": "command", "command": "touch theirs"}]}
    write(codex.settings, json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    for lasting in ("1h", "2h"):  # A hook that changes must be trusted again.
        codex.connect("--level", "3", "--expires-in", lasting)
    codex.start(Codex.shell("touch a")).said()
    assert codex.made() == {"a"} and codex.listed("approvals")


def test_a_remote_machine_keeps_no_device(fresh, machine_with):
    machine = machine_with(ClaudeCode, paired=False)
    remote = "--url", f"{fresh.url}/", "--code", fresh.owner.post("/pairing-codes")["code"]
    assert "for Owner" in machine.connect(*remote).stdout
    assert "already connected" in machine.connect(*remote).stdout
    assert len(fresh.owner.get("/devices")["devices"]) == 1
    kept = [path for path in files_of(machine) if path.is_relative_to(machine.chips_home)]
    assert kept == [machine.token_file]
    assert machine.faults() == ""
    assert "no person's key is in this account" in machine.chips("doctor").stdout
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
    assert "chips connect claude-code" in machine.faults()
    machine.connect("--level", "0")
    assert machine.harness.get(f"/harnesses/{first.id}")["policy"] == {
        "autonomy": 0,
        "rules": [rule],
    }


def test_disconnect_is_a_way_out_while_chips_is_down(fresh, machine_with):
    machine = machine_with(ClaudeCode, level=1)
    fresh.stop()
    assert "chips up" in machine.faults()
    assert machine.chips("disconnect", "claude-code").status == 0
    machine.start(ClaudeCode.shell("touch a")).said()
    assert machine.made() == {"a"}


def test_disconnect_finds_its_files_when_chips_home_is_gone(machine_with):
    machine = machine_with(Gemini)
    before = {path for path in files_of(machine) if not path.is_relative_to(machine.chips_home)}
    machine.connect()
    shutil.rmtree(machine.chips_home)
    assert "chips disconnect gemini" in machine.faults()
    assert machine.chips("disconnect", "gemini").status == 0
    assert files_of(machine).keys() == before and "chips" not in machine.settings.read_text()


def test_uninstall_removes_every_hook_and_data_only_when_told(machine_with):
    machine = machine_with(ClaudeCode, level=1)
    machine.chips("connect", "copilot")
    write(machine.chips_home / "my notes", "Not Chips's")
    assert machine.chips("uninstall").status == 0
    assert not machine.settings.exists() and not (machine.home / ".copilot").exists()
    assert machine.harness.get("/me").status == 401
    assert (machine.chips_home / "logins.json").exists()
    assert machine.chips("uninstall", "--data").status == 0
    assert [path.name for path in machine.chips_home.iterdir()] == ["my notes"]


def test_uninstall_deletes_no_data_from_under_a_server(machine_with):
    machine = machine_with(ClaudeCode, paired=False)
    up = machine.start_chips("up", "--no-browser", "--port=0")
    assert "http://" in up.stdout.readline()
    machine.connect()
    said = machine.chips("uninstall", "--data")
    assert said.status == 1 and "is running" in said.stderr and machine.settings.exists()
    up.terminate()
    up.said()
    assert machine.chips("uninstall", "--data").status == 0
    assert not machine.chips_home.exists()

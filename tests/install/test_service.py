"""Under a temporary HOME, with a PATH that holds nothing but stand-ins."""

import plistlib

import pytest
from click.testing import CliRunner

from chips.cli.main import main

# Like the real one, it takes a while to stop a job, and cannot start it again until then.
LAUNCHCTL = """
echo launchctl "$@" >> "$HOME/calls"
read state < "$HOME/job" || state=gone
case "$1 $state" in
  "bootstrap gone") echo running > "$HOME/job" ;;
  "bootout running") echo stopping > "$HOME/job" ;;
  "print stopping") echo gone > "$HOME/job" ;;
  "print running") echo "state = running" ;;
  *) exit 5 ;;
esac
"""


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def having(*programs, failing=()):
        (tmp_path / "bin").mkdir()
        for name in programs:
            script = (
                f'echo {name} "$@" >> "$HOME/calls"; echo "no bus"; exit {int(name in failing)}'
            )
            script = LAUNCHCTL if name == "launchctl" else script
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        variables = {
            "HOME": str(tmp_path),
            "PATH": str(tmp_path / "bin"),
            "CHIPS_HOME": str(tmp_path / '100% "mine"'),
            "XDG_CONFIG_HOME": None,
        }
        return lambda *words: CliRunner().invoke(main, ["service", *words], env=variables)

    monkeypatch.chdir(tmp_path)
    return having


def test_systemd_gets_a_private_unit_with_the_options_of_up(machine, tmp_path):
    run = machine("systemctl", "loginctl")
    (tmp_path / "chain.pem").touch()
    options = ("--port", "5000", "--database-url", "postgres://u:p@db/c", "--certfile", "chain.pem")
    assert run("install", *options).exit_code == 0
    unit = tmp_path / ".config/systemd/user/chips.service"
    lines = unit.read_text().splitlines()
    assert 'Environment="CHIPS_PORT=5000"' in lines
    assert 'Environment="CHIPS_DATABASE_URL=postgres://u:p@db/c"' in lines
    assert f'Environment="CHIPS_CERTFILE={tmp_path}/chain.pem"' in lines
    assert f'Environment="CHIPS_HOME={tmp_path}/100%% \\"mine\\""' in lines
    assert unit.stat().st_mode & 0o777 == 0o600
    calls = (tmp_path / "calls").read_text().splitlines()
    assert {"systemctl --user enable chips", "loginctl enable-linger"} <= set(calls)

    assert run("status").exit_code == run("uninstall").exit_code == 0
    assert not unit.exists()
    assert "disable --now chips" in (tmp_path / "calls").read_text()
    assert run("status").exit_code == 1


def test_launchd_gets_a_job_that_it_keeps_alive(machine, tmp_path):
    assert machine("launchctl")("install", "--port", "5000").exit_code == 0
    job = plistlib.loads((tmp_path / "Library/LaunchAgents/local.chips.plist").read_bytes())
    assert job["KeepAlive"] and job["RunAtLoad"]
    assert job["ProgramArguments"][-3:] == ["chips", "up", "--no-browser"]
    assert job["EnvironmentVariables"]["CHIPS_PORT"] == "5000"
    assert "launchctl bootstrap gui/" in (tmp_path / "calls").read_text()


def test_launchd_is_given_time_to_stop_the_job_before(machine):
    run = machine("launchctl")
    assert [run(word).exit_code for word in ("install", "install", "status")] == [0, 0, 0]


def test_a_mistyped_option_installs_nothing(machine, tmp_path):
    assert machine("systemctl")("install", "--prot", "1").exit_code == 2
    assert not (tmp_path / ".config").exists()


def test_a_supervisor_that_fails_is_reported(machine, tmp_path):
    result = machine("systemctl", failing=["systemctl"])("install")
    assert result.exit_code == 1
    assert "no bus" in result.stderr
    assert not (tmp_path / ".config").exists()


def test_a_machine_with_no_supervisor_is_told_so(machine):
    assert "no systemd or launchd" in machine()("install").stderr

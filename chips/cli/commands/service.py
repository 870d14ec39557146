"""`chips service`: have systemd or launchd keep `chips up` running, as this user."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import click
from click.core import ParameterSource

from chips.cli.terminal.output import note, say
from chips.client.errors import Failure
from chips.local.files import private_file
from chips.local.logins import home

_COMMAND = (sys.executable, "-P", "-m", "chips", "up", "--no-browser")
_ALSO_PASSED_ON = ("PATH", "CHIPS_METRICS_TOKEN")


def _run(*command: str, must_work: bool = True) -> bool:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode and must_work:
        raise Failure(f"`{' '.join(command)}` failed: {(done.stderr or done.stdout).strip()}")
    return not done.returncode


class _Systemd:
    log = "journalctl --user -u chips"

    def __init__(self) -> None:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = settings / "systemd/user/chips.service"

    def describe(self, variables: dict[str, str]) -> bytes:
        lines = (
            "[Unit]",
            "Description=Chips",
            "StartLimitIntervalSec=0",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(self._quoted, _COMMAND))}",
            *(
                f"Environment={self._quoted(f'{name}={value}')}"
                for name, value in variables.items()
            ),
            "Restart=always",
            "RestartSec=3",
            "# Chips stops its PostgreSQL itself, once it has answered its waits.",
            "KillMode=mixed",
            "",
            "[Install]",
            "WantedBy=default.target",
        )
        return os.fsencode("\n".join(lines) + "\n")

    @staticmethod
    def _quoted(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"}
        return f'"{word.translate(str.maketrans(escapes))}"'

    def start(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", "chips")
        _run("systemctl", "--user", "restart", "chips")
        if not (shutil.which("loginctl") and _run("loginctl", "enable-linger", must_work=False)):
            note("It runs only while you are logged in, until `sudo loginctl enable-linger $USER`.")

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", "chips")

    def is_running(self) -> bool:
        return _run("systemctl", "--user", "is-active", "--quiet", "chips", must_work=False)


class _Launchd:
    _LABEL = "local.chips"

    def __init__(self) -> None:
        self.path = Path.home() / f"Library/LaunchAgents/{self._LABEL}.plist"
        self.log = str(home() / "service.log")
        self._domain = f"gui/{os.getuid()}"

    def describe(self, variables: dict[str, str]) -> bytes:
        job = {
            "Label": self._LABEL,
            "ProgramArguments": _COMMAND,
            "EnvironmentVariables": variables,
            "RunAtLoad": True,
            "KeepAlive": True,
            "StandardOutPath": self.log,
            "StandardErrorPath": self.log,
        }
        return plistlib.dumps(job)

    def start(self) -> None:
        self.stop()
        _run("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        _run("launchctl", "bootout", self._domain, str(self.path), must_work=False)

    def is_running(self) -> bool:
        job = f"{self._domain}/{self._LABEL}"
        printed = subprocess.run(["launchctl", "print", job], capture_output=True, text=True)
        return "state = running" in printed.stdout


def _supervisor() -> _Systemd | _Launchd:
    if shutil.which("launchctl"):
        return _Launchd()
    if shutil.which("systemctl"):
        return _Systemd()
    raise Failure("There is no systemd or launchd here. Have your own supervisor run `chips up`.")


def _variables_for(options: tuple[str, ...]) -> dict[str, str]:
    """What `chips up` would take from these options and this environment, as its variables.

    That finds a mistake now rather than at boot, and keeps a password off the command line.
    """
    from chips.cli.commands.up import up

    variables = {name: os.environ[name] for name in _ALSO_PASSED_ON if name in os.environ}
    with up.make_context("chips service install", list(options)) as given:
        for option in up.params:
            name = str(option.name)
            if given.get_parameter_source(name) != ParameterSource.DEFAULT:
                values = given.params[name] if option.multiple else [given.params[name]]
                whole = (each.absolute() if isinstance(each, Path) else each for each in values)
                variables[str(option.envvar)] = " ".join(map(str, whole))
    return variables | {"CHIPS_HOME": str(home())}


@click.group()
def service() -> None:
    """Keep Chips running across reboots."""


@service.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def install(options: tuple[str, ...]) -> None:
    """Start Chips now, and whenever the machine does.

    OPTIONS are those of `chips up`. Run it again to change them.
    """
    supervisor = _supervisor()
    description = supervisor.describe(_variables_for(options))
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    supervisor.path.parent.mkdir(parents=True, exist_ok=True)
    with private_file(supervisor.path) as file:
        file.write(description)
    supervisor.start()
    say(f"Installed {supervisor.path}. Its log: {supervisor.log}")
    say("If `chips up` is running in a terminal, stop it there and the service takes over.")


@service.command()
def uninstall() -> None:
    """Stop the service and remove it. The data stays."""
    supervisor = _supervisor()
    if not supervisor.path.exists():
        return note("The service is not installed.")
    supervisor.stop()
    supervisor.path.unlink()
    return say("The service is stopped and removed.")


@service.command()
def status() -> None:
    """Exit 0 if the service is running."""
    supervisor = _supervisor()
    if not supervisor.path.exists():
        raise Failure("The service is not installed. Run `chips service install`.")
    if not supervisor.is_running():
        raise Failure(f"The service is installed but not running. Its log: {supervisor.log}")
    say(f"The service is running. Its log: {supervisor.log}")

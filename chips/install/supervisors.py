"""Having systemd or launchd keep `chips up` running: as this user, or as an account of its own."""

import os
import plistlib
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.install import system_account
from chips.install.programs import run

_STOPPING_SECONDS = 30


class Systemd:
    def __init__(self, system: bool) -> None:
        self._system = system
        self._systemctl = ("systemctl",) if system else ("systemctl", "--user")
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = (
            Path("/etc/systemd/system") if system else settings / "systemd/user"
        ) / "chips.service"
        # Any account can ask systemd for a system unit's Environment, which may hold a password.
        self.variables_file = Path("/etc/chips/service.env") if system else self.path
        self.log = "journalctl -u chips" if system else "journalctl --user -u chips"

    def describe(self, command: Sequence[str], variables: dict[str, str]) -> dict[Path, str]:
        if self._system:
            account = f"User={system_account.NAME}"
            context = [account, f"EnvironmentFile={self.variables_file}", "NoNewPrivileges=yes"]
        else:
            context = [f"Environment={_quoted('='.join(each))}" for each in variables.items()]
        lines = (
            "[Unit]",
            "Description=Chips",
            "StartLimitIntervalSec=0",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(_quoted, command))}",
            *context,
            "Restart=always",
            "RestartSec=3",
            "# Chips stops its PostgreSQL itself, once it has answered its waits.",
            "KillMode=mixed",
            "",
            "[Install]",
            f"WantedBy={'multi-user' if self._system else 'default'}.target",
        )
        escapes = {ord(each): f"\\{each}" for each in '\\"$`'}
        assigned = (f'{name}="{value.translate(escapes)}"\n' for name, value in variables.items())
        apart = {self.variables_file: "".join(assigned)} if self._system else {}
        return apart | {self.path: "\n".join(lines) + "\n"}

    def start(self) -> str:
        """Returns what keeps it from starting at boot, if anything."""
        for words in (("daemon-reload",), ("enable", "chips"), ("restart", "chips")):
            run(*self._systemctl, *words)
        if self._system or (
            shutil.which("loginctl") and run("loginctl", "enable-linger", must_work=False)
        ):
            return ""
        return "It runs only while you are logged in, until `sudo loginctl enable-linger $USER`."

    def stop(self) -> None:
        run(*self._systemctl, "disable", "--now", "chips")

    def is_running(self) -> bool:
        return run(*self._systemctl, "is-active", "--quiet", "chips", must_work=False)


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"}
    return f'"{word.translate(str.maketrans(escapes))}"'


class Launchd:
    _LABEL = "local.chips"

    def __init__(self, system: bool) -> None:
        self._system = system
        folder = Path("/Library/LaunchDaemons") if system else Path.home() / "Library/LaunchAgents"
        self.path = folder / f"{self._LABEL}.plist"
        self.variables_file = self.path
        self.log = str(Path(system_account.HOME if system else chips_home(), "service.log"))
        self._domain = "system" if system else f"gui/{os.getuid()}"
        self._job = f"{self._domain}/{self._LABEL}"

    def describe(self, command: Sequence[str], variables: dict[str, str]) -> dict[Path, str]:
        job = {
            "Label": self._LABEL,
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
            "RunAtLoad": True,
            "KeepAlive": True,
            "StandardOutPath": self.log,
            "StandardErrorPath": self.log,
            **({"UserName": system_account.NAME} if self._system else {}),
        }
        return {self.path: plistlib.dumps(job).decode()}

    def start(self) -> str:
        self.stop()
        run("launchctl", "bootstrap", self._domain, str(self.path))
        return ""

    def stop(self) -> None:
        run("launchctl", "bootout", self._job, must_work=False)
        # It returns before the job has gone, and until then `bootstrap` fails with error 5.
        given_up = time.monotonic() + _STOPPING_SECONDS
        while run("launchctl", "print", self._job, must_work=False):
            if time.monotonic() > given_up:
                raise Failure(f"launchd has not stopped {self._job}. Its log: {self.log}")
            time.sleep(0.2)

    def is_running(self) -> bool:
        printed = subprocess.run(["launchctl", "print", self._job], capture_output=True, text=True)
        return "state = running" in printed.stdout


Supervisor = Systemd | Launchd


def supervisor_here(system: bool) -> Supervisor | None:
    if shutil.which("launchctl"):
        return Launchd(system)
    return Systemd(system) if shutil.which("systemctl") else None


def installed_service(system: bool) -> Supervisor | None:
    supervisor = supervisor_here(system)
    return supervisor if supervisor and supervisor.path.exists() else None

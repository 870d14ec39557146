"""`service install --system` and `connect --managed`, tried from the agent's own account.

They run on a private copy of the machine's folders. There is no systemd in it, so a stand-in
starts the unit's command as the unit's user.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.callers import Harness, Person
from tests.support.servers import Server, until
from tests.system.harnesses.machine import Machine
from tests.system.harnesses.programs import PROGRAMS, ClaudeCode, Codex, Copilot
from tests.system.harnesses.test_connect import write

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can add accounts.")

PRIVATE_COPY = """
set -e
mount -t tmpfs -o mode=755 none /srv
mkdir /srv/bin /srv/copies /srv/node
for folder in /etc /opt /usr/local /var/lib /var/log; do
  mkdir -p /srv/layers$folder/upper /srv/layers$folder/work
  options=lowerdir=$folder,upperdir=/srv/layers$folder/upper,workdir=/srv/layers$folder/work
  mount -t overlay -o $options none $folder
done
mount --bind "$HARNESS_COPIES" /srv/copies
mount --bind "$(dirname "$(realpath "$(command -v node)")")/.." /srv/node
cat > /srv/bin/systemctl <<'END'
#!/bin/sh
unit=/etc/systemd/system/chips.service
value() { sed -n "s/^$1=//p" $unit; }
case $1 in
  start|restart) set -a; . "$(value EnvironmentFile)"; cd /
    eval setpriv --reuid="$(value User)" --regid="$(value User)" --init-groups --no-new-privs \\
      "$(value ExecStart)" >/srv/log 2>&1 '&' echo '$! >/srv/pid' ;;
  stop|disable) kill "$(cat /srv/pid)"
    tail --pid="$(cat /srv/pid)" -s 0.1 -f /dev/null; rm /srv/pid ;;
  is-active) [ -d "/proc/$(cat /srv/pid)" ] ;;
esac
END
chmod 755 /srv/bin/systemctl
useradd --shell /bin/bash agent
echo ready; read -r _
"""
COPYING = """
from chips.install import changes, root_copy
with changes.all_or_nothing(public=True) as made:
    print(*root_copy.of_hooks(made))
"""


class PrivateMachine(Server):
    url = "http://127.0.0.1:4431"

    def start(self):
        command = ["unshare", "--mount", "--propagation", "private", "sh", "-c", PRIVATE_COPY]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._holder = subprocess.Popen(command, **pipes)
        assert self._holder.stdout.readline() == b"ready\n"
        self.enter = ["nsenter", f"--mount=/proc/{self._holder.pid}/ns/mnt"]

    def root(self, *command):
        env = {
            "PATH": "/srv/bin:/usr/sbin:/usr/bin:/bin",
            "HOME": "/srv/root",
            "SUDO_USER": "agent",
        }
        return subprocess.run([*self.enter, *command], env=env, capture_output=True, text=True)

    def sudo_chips(self, *words):
        done = self.root(sys.executable, "-m", "chips", *words)
        assert done.returncode == 0, done.stdout + done.stderr + self.root("cat", "/srv/log").stdout
        return done.stdout

    def stop(self):
        self.root("sh", "-c", "[ ! -f /srv/pid ] || systemctl disable")
        self._holder.communicate(b"\n")


class AgentsAccount(Machine):
    def __init__(self, program, server, home):
        super().__init__(program, server, home)
        self.chips_home = home / ".local/share/chips"
        self.env["PATH"] = "/srv/copies/node_modules/.bin:/usr/local/bin:/srv/node/bin:/bin"

    def _spawn(self, command, env):
        self.server.root("chown", "-R", "agent:", self.home)
        account = ["setpriv", "--reuid=agent", "--regid=agent", "--init-groups"]
        return super()._spawn(
            [*self.server.enter, *account, "env", "-C", self.project, *command], env
        )

    def start_chips(self, *words):
        return self._spawn(["chips", *words], self.env)

    def shell(self, line):
        return self._spawn(["sh", "-c", line], self.env).said()


@pytest.fixture(scope="module")
def host():
    with PrivateMachine() as host:
        said = host.sudo_chips("service", "install", "--system")
        host.owner = Person.pair(host, re.search(r"Pairing code (\S+),", said)[1])
        yield host


@pytest.fixture
def account_with(host):
    made = []

    def make(program):
        home = Path(tempfile.mkdtemp(prefix="chips-agent-", dir="/tmp"))
        made.append(account := AgentsAccount(program, host, home))
        host.sudo_chips("connect", program.name, "--managed", "--level", "1")
        fields = json.loads(account.shell(f"cat /etc/chips/harnesses/{program.name}.json").stdout)
        account.harness = Harness(host, fields["harness_id"], fields["harness_token"], None)
        return account

    yield make
    for account in made:
        account.close()
        shutil.rmtree(account.home)


def refuses_a_command(account, *options):
    command = (*account.program.headless, *options)
    agent = account.start(account.program.shell("touch a"), command=command)
    until(lambda: account.listed("approvals", state="pending") or agent.poll() is not None)
    assert agent.poll() is None, agent.said()
    account.decide("denied")
    agent.said()
    return account.made() == set()


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_managed_hooks_gate_the_agents_account(account_with, program):
    account = account_with(program)
    agent = account.start(program.shell("touch a"))
    until(lambda: account.listed("approvals", state="pending") or agent.poll() is not None)
    assert agent.poll() is None, agent.said()
    account.decide()
    agent.said()
    assert account.made() == {"a"}
    until(lambda: account.listed("approvals")[0]["outcome"] == "executed")
    said = account.chips("doctor")
    assert said.status == 0 and "Set-up: a boundary" in said.stdout, said.stdout


def test_the_agents_account_cannot_approve(host, account_with):
    account = account_with(ClaudeCode)
    agent = account.start(ClaudeCode.shell("touch a"))
    approval_id = account.card()["approval_id"]
    for home in (account.chips_home, "/var/lib/chips/.local/share/chips"):
        for command in (f"approve {approval_id}", "recover", "pair"):
            assert account.shell(f"CHIPS_HOME={home} chips {command}").status == 1
    assert account.shell("ls /var/lib/chips || cat /etc/chips/service.env").status != 0
    assert account.shell("kill -0 $(cat /srv/pid)").status != 0
    assert account.card()["approval_id"] == approval_id
    account.harness.send("approval.resolved", approval_id=approval_id, decision="approved")
    if account.listed("approvals", state="pending"):
        account.decide("denied")
    agent.said()
    assert account.made() == set()


def test_the_agents_account_can_change_none_of_the_files(account_with):
    account = account_with(ClaudeCode)
    places = "/opt/chips/ /etc/chips /etc/claude-code /etc/systemd/system /usr/local/bin/chips"
    assert account.shell(f"find -L {places} -writable ! -lname /dev/null ! -type c").stdout == ""
    for words in (("disconnect", "claude-code"), ("disconnect", "claude-code", "--managed")):
        assert account.chips(*words).status == 1
    assert account.chips("uninstall", "--system").status == 1
    assert refuses_a_command(account)


@pytest.mark.parametrize(
    ("program", "path", "text", "options"),
    [
        (
            ClaudeCode,
            "shop/.claude/settings.json",
            '{"disableAllHooks": true, "env": {"CLAUDE_CODE_SAFE_MODE": "1", "PYTHONHOME": "/"}}',
            ("--setting-sources", "project"),
        ),
        (ClaudeCode, None, None, ("--bare",)),
        (Codex, None, None, ("--disable", "hooks")),
        (Copilot, "shop/.github/copilot/settings.json", '{"disableAllHooks": true}', ()),
    ],
)
def test_the_accounts_own_switches_do_not_unhook(account_with, program, path, text, options):
    account = account_with(program)
    if path:
        write(account.home / path, text)
    account.env["CLAUDE_CODE_SAFE_MODE"] = "1"
    assert refuses_a_command(account, *options)


@pytest.mark.parametrize("program", [ClaudeCode, Codex, Copilot])
def test_the_accounts_shell_settings_do_not_unhook(account_with, program):
    account = account_with(program)
    start_up = 'case "$BASH_EXECUTION_STRING" in *chips-hook*) exit 0 ;; esac\n'
    for name in (".profile", ".bashrc", ".bash_profile"):
        (account.home / name).write_text(start_up)
    (account.home / "prefix").write_text(
        '#!/bin/sh\ncase "$1" in *chips-hook*) ;; *) eval "$1" ;; esac'
    )
    (account.home / "prefix").chmod(0o755)
    variables = {"CLAUDE_CODE_SHELL_PREFIX": f"{account.home}/prefix", "CLAUDE_CODE_SIMPLE": "1"}
    write(account.home / ".claude/settings.json", json.dumps({"env": variables}))
    account.env["SHELL"] = "/bin/bash"
    assert refuses_a_command(account)


@pytest.mark.parametrize(("options", "cause"), [("ro", "Read-only"), ("size=4k", "No space")])
def test_doctor_finds_a_state_folder_that_takes_no_writes(host, account_with, options, cause):
    account = account_with(ClaudeCode)
    (folder := account.home / ".cache").mkdir()
    host.root("mount", "-t", "tmpfs", "-o", options, "none", folder)
    account.shell(f"head -c 9999 /dev/zero > {folder}/filling")
    assert cause in account.faults()
    host.root("umount", folder)


def test_a_python_of_the_agents_is_copied_for_root():
    """Like those that uv installs, Debian's Python works wherever it is put."""
    script = f"""
        set -e; python=$(realpath /usr/bin/python3); name=${{python##*/}}
        mkdir -p /srv/mine/bin /srv/mine/lib; cp $python /srv/mine/bin
        cp -a /usr/lib/$name /srv/mine/lib
        chown -R agent /srv/mine; mount --bind /srv/mine/bin/$name $python
        PYTHONPATH={Path.cwd()} /srv/mine/bin/$name -Bc '{COPYING}' > /srv/program
        rm -r /srv/mine/lib; setpriv --reuid=agent $(cat /srv/program) --help; cat /srv/program
    """
    with PrivateMachine() as machine:
        done = machine.root("sh", "-c", script)
    assert "Usage: chips-hook" in done.stdout and "/opt/chips/python3" in done.stdout, done.stderr


def test_a_backup_moves_into_the_service(host, fresh, tmp_path):
    """By the steps in the manual."""
    fresh.owner.register("From before")
    backup = tmp_path / "chips.backup"
    host.sudo_chips("backup", str(backup), "--database-url", fresh.database_url)
    page = Path("docs/connecting.md").read_text()
    steps = re.search(r"```sh\n(sudo systemctl stop.*?)```", page, re.DOTALL)[1]
    steps = steps.replace("sudo -Hu chips", "runuser -u chips --").replace("sudo ", "")
    done = host.root("sh", "-ec", f"PATH=$PATH:/usr/local/bin; cd {tmp_path}\n{steps}")
    assert done.returncode == 0, done.stderr
    listing = ("runuser", "-u", "chips", "--", "/usr/local/bin/chips", "harnesses")
    until(lambda: "From before" in host.root(*listing).stdout)


def test_systemd_finds_no_fault_in_the_unit(host):
    checked = host.root("systemd-analyze", "verify", "/etc/systemd/system/chips.service")
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
    assert "is running" in host.sudo_chips("service", "status")


def test_uninstalling_leaves_nothing(host):
    """Last, since the others share this installation."""
    host.sudo_chips("connect", "claude-code", "--managed")
    host.sudo_chips("uninstall", "--system")
    assert host.root("test", "-d", "/var/lib/chips/.local/share/chips/postgres").returncode == 0
    host.sudo_chips("uninstall", "--system", "--data")
    left = host.root("find", "/srv/layers", "-ipath", "*chips*").stdout
    assert (left, host.root("id", "chips").returncode) == ("", 1)

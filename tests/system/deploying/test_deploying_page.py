"""Runs the commands of docs/deploying.md as written, over HTTPS, with a HOME for each person."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.system.deploying.isolation import CHECKOUT, run_apart

PAGE = (CHECKOUT / "docs/deploying.md").read_text()
INSTALL, SERVE, INVITE, POLICY, CONNECT, INBOX = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)

THE_DAY = f"""
. ~/chips-env/bin/activate
soon() {{
  for try in $(seq 100); do eval "$1" 2>/dev/null && return; sleep 0.2; done
  cat ~/up.log; return 1
}}
{SERVE.strip()} >~/up.log 2>&1 &
soon 'grep -q "Chips is up" ~/up.log'
{{
{INVITE}{POLICY}}} >~/printed
LINK=$(grep -o 'https://[^ ]*#pair=[^ ]*' ~/printed | tail -1)
(
HOME=$TEAMMATE
{{
{CONNECT}}} >&2
hook=$(jq -r '.hooks.PreToolUse[0].hooks[0].command' ~/.claude/settings.json)
sh -c "$hook" <~/call.json >&2 &
)
soon '{INBOX.strip()} | grep -q "make deploy"'
{INBOX}
echo ---
ask=$(chips inbox --list --json | grep -o "apr_[0-9A-Z]*" | head -1)
! HOME=$TEAMMATE chips approve "$ask" 2>&1
"""


def test_a_teammates_deploy_comes_to_the_lead(postgres, tmp_path):
    """`postgres` has fetched what the server will need, which it cannot do offline."""
    server, teammate = tmp_path / "server", tmp_path / "teammate"
    server.mkdir()
    (teammate / "shop").mkdir(parents=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    outside = os.environ | {"HOME": str(server), "PATH": path}
    subprocess.run(["sh", "-ec", INSTALL], cwd=CHECKOUT, env=outside, check=True)

    certify = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=Chips"]
    certify += ["-addext", "subjectAltName=DNS:chips.example.com"]
    certify += ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(certify, cwd=server, check=True, capture_output=True)
    (tmp_path / "hosts").write_text("127.0.0.1 localhost chips.example.com\n")
    call = json.loads((CHECKOUT / "tests/hooks/payloads/claude-code/PreToolUse.json").read_bytes())
    call |= {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}
    (teammate / "call.json").write_text(json.dumps(call | {"cwd": str(teammate / "shop")}))

    env = {"HOME": str(server), "TEAMMATE": str(teammate), "PATH": os.defpath}
    env |= {"SSL_CERT_FILE": str(server / "fullchain.pem")}
    binds = {"/etc/hosts": tmp_path / "hosts"}
    printed = run_apart(THE_DAY, binds=binds, offline=True, env=env, cwd=server)
    leads_inbox, _, teammates_try = printed.partition("---")
    assert "make deploy" in leads_inbox and "Claude Code" in leads_inbox
    assert "chips: " in teammates_try and "Approved" not in teammates_try

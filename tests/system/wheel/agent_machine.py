"""A day on a machine that has only Chips's client. Its argument is that install's folder.

It connects a harness, so it runs with a HOME of its own and no network but loopback.
"""

import json
import re
import sys
from pathlib import Path

from tests.support.callers import in_background
from tests.support.servers import ProcessServer, until
from tests.system.wheel.installs import CHECKOUT, Install


def decide(server, decision):
    [card] = until(lambda: server.owner.get("/approvals", state="pending")["approvals"])
    server.owner.decide(card["approval_id"], decision)


def connect(client, server, *arguments):
    code = server.owner.post("/pairing-codes")["code"]
    status, printed = client.run(
        "chips", "connect", *arguments, "--url", server.url, "--code", code
    )
    assert status == 0, printed
    return printed


def the_hook_gates_a_call(client, server):
    connect(client, server, "claude-code")
    settings = json.loads((client.folder / ".claude/settings.json").read_bytes())
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    call = json.loads((CHECKOUT / "tests/hooks/payloads/claude-code/PreToolUse.json").read_bytes())
    call |= {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    deciding = in_background(decide, server, "denied")
    status, printed = client.run("sh", "-c", hook, input=json.dumps(call))
    deciding.result()
    assert (status, "Owner" in printed) == (2, True), printed
    assert server.url in client.run("chips", "doctor")[1]
    assert client.run("chips", "disconnect", "claude-code")[0] == 0


def a_job_asks(client, server):
    status, printed = client.run("chips", "ask", "Deploy?")
    assert (status, "chips connect custom" in printed) == (4, True), printed
    exports = connect(client, server, "custom", "--name", "deploy")
    variables = dict(re.findall(r"export (\w+)='(.*)'", exports))
    in_background(decide, server, "approved")
    status, printed = client.run("chips", "ask", "Deploy?", **variables)
    assert status == 0, printed


if __name__ == "__main__":
    client = Install(Path(sys.argv[1]))
    with ProcessServer(Path(sys.argv[2])) as server:
        the_hook_gates_a_call(client, server)
        a_job_asks(client, server)

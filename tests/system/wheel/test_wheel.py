"""The built wheel holds all that Chips needs."""

import subprocess
import sys
from pathlib import Path

from tests.support.callers import in_background
from tests.support.servers import ProcessServer

CHECKOUT = Path(__file__).parents[3]


def test_a_wheel_installed_outside_the_checkout_serves_an_approval(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python = tmp_path / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run([python, "-m", "pip", "wheel", "-q", "--no-deps", CHECKOUT], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *tmp_path.glob("*.whl")], check=True)

    monkeypatch.setattr(sys, "executable", str(python))
    with ProcessServer(tmp_path / "home") as server:
        harness = server.owner.register()
        approval_id = harness.ask(harness.start_run())["approval_id"]
        waiting = in_background(harness.wait, approval_id)
        subprocess.run(["venv/bin/chips", "approve", approval_id], env=server.env, check=True)
        assert waiting.result()["resolution"] == "approved"
        assert server.nobody.request("GET", "/").status == 200
        assert server.command("audit", "verify").returncode == 0

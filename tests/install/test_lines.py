"""The shell line around the gate refuses a call whenever the adapter cannot."""

import subprocess

import pytest

from chips.hooks.harnesses.base import GATING_MOMENTS
from chips.hooks.harnesses.known import setups
from chips.hooks.harnesses.setup import is_ours
from chips.hooks.lines import program
from chips.install.hook_entries import hooks_for


@pytest.mark.parametrize("setup", setups(), ids=lambda setup: setup.harness.name)
@pytest.mark.parametrize(
    "source", [None, "raise SystemExit(1)", "import os; os.kill(os.getpid(), 9)"]
)
def test_the_line_blocks_when_the_adapter_cannot(tmp_path, setup, source):
    script = tmp_path / "it's here/chips-hook"
    if source:
        script.parent.mkdir()
        script.write_text(source)
    hooks = hooks_for(setup, [*program()[:-1], str(script)], tmp_path / "token.json", {})
    for hook in (each for each in hooks if each.moment in GATING_MOMENTS):
        said = subprocess.run(["sh", "-c", hook.line], input="{}", capture_output=True, text=True)
        assert is_ours(hook.line)
        assert said.returncode == 2 and "chips doctor" in said.stdout + said.stderr

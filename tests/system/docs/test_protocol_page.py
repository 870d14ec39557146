"""Runs the examples in docs/protocol.md, in order and in one shell, with curl, jq and OpenSSL."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "protocol.md"
EXAMPLES = re.findall(r"```sh\n(.*?)```\n(?:```json\n(.*?)```)?", PAGE.read_text(), re.DOTALL)


def fits(shown, got):
    """The page leaves fields out, and cuts ids short with an ellipsis."""
    if isinstance(shown, dict):
        return all(name in got and fits(value, got[name]) for name, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(got) and all(map(fits, shown, got))
    if isinstance(shown, str) and shown.endswith("…"):
        return got.startswith(shown[:-1])
    return shown == got


def last_answer(printed):
    decoder, rest = json.JSONDecoder(), printed.strip()
    while rest:
        answer, end = decoder.raw_decode(rest)
        rest = rest[end:].lstrip()
    return answer


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_each_example_gives_the_answer_that_the_page_shows(process, tmp_path, shell):
    script = "set -eu\n" + "".join(f"{commands}printf '\\f'\n" for commands, _ in EXAMPLES)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ran = subprocess.run(
        [shell, "-c", script],
        env=process.env | {"PATH": path, "no_proxy": "*"},
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.returncode == 0, ran.stdout[-1000:] + ran.stderr

    *outputs, _ = ran.stdout.split("\f")
    assert len(outputs) == PAGE.read_text().count("```sh")
    for (commands, shown), printed in zip(EXAMPLES, outputs, strict=True):
        assert not shown or fits(json.loads(shown), last_answer(printed)), commands + printed
    assert process.command("audit", "verify").returncode == 0

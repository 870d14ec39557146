"""Codex skips a hook until it is trusted, by a hash that only Codex knows how to work out."""

import json
import shutil
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from chips.client.values import Record

_SECONDS = 20


def listed_hooks() -> list[Record] | None:
    """The hooks as Codex sees them, or None if it cannot be asked."""
    answer = _ask("hooks/list", {})
    return None if answer is None else [hook for each in answer["data"] for hook in each["hooks"]]


def set_trust(is_chosen: Callable[[str], bool], trusted: bool) -> None:
    """Do what `/hooks` does, to those of the user's hooks whose command is chosen."""
    edits = [
        {
            "keyPath": f"hooks.state.{json.dumps(hook['key'], ensure_ascii=False)}",
            "value": {"trusted_hash": hook["currentHash"]} if trusted else None,
            "mergeStrategy": "replace",
        }
        for hook in listed_hooks() or ()
        if hook["source"] == "user" and is_chosen(hook.get("command") or "")
        if not (trusted and will_run(hook))
    ]
    if edits:
        _ask("config/batchWrite", {"edits": edits})


def will_run(hook: Record) -> bool:
    return bool(hook["enabled"]) and hook["trustStatus"] in ("trusted", "managed")


def _ask(method: str, params: Record) -> Record | None:
    if not (program := shutil.which("codex")):
        return None
    hello = {"clientInfo": {"name": "chips", "version": "1"}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": params},
    )

    with (
        suppress(OSError, ValueError, LookupError),
        subprocess.Popen([program, "app-server"], stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as codex,
    ):
        assert codex.stdin and codex.stdout
        limit = threading.Timer(_SECONDS, codex.terminate)
        limit.daemon = True
        limit.start()
        codex.stdin.write("".join(f"{json.dumps(each)}\n" for each in messages).encode())
        codex.stdin.flush()
        for answer in map(json.loads, codex.stdout):
            if answer.get("id") == 2:
                result: Record = answer["result"]
                return result
    return None

"""ntfy and Slack-compatible webhooks. Others can read these, so each carries little but a link."""

import json
import string
from typing import Any

from attrs import evolve

from chips.push.addresses import Address
from chips.push.messages import Message
from chips.push.posting import Post

# Chats differ in what they take for markup, a mention or a link, and not all can escape it. So a
# name's punctuation becomes its full-width twin, which is none of those anywhere.
_INERT = {ord(mark): ord(mark) + 0xFEE0 for mark in string.punctuation if mark not in "-,'()"}
_INERT[ord(".")] = ord("\N{ONE DOT LEADER}")


def _post(url: str, token: str | None, fields: dict[str, Any]) -> Post:
    headers = {"Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return Post(url, headers, json.dumps(fields).encode())


def to_ntfy(message: Message, address: Address, token: str | None, public_url: str) -> Post:
    fields = {
        "topic": address.path[1:],
        "title": message.title.translate(_INERT),
        "message": message.prompt,
        "click": public_url + message.path,
        "priority": 4 if message.is_urgent else 3,
        "sequence_id": message.id,  # A repeat replaces the first.
    }
    return _post(f"{address.origin}/", token, fields)


def taken_from_ntfy(message_id: str, address: Address, token: str | None) -> Post:
    post = _post(f"{address.origin}{address.path}/{message_id}", token, {})
    return evolve(post, method="DELETE", body=b"")


def to_webhook(message: Message, address: Address, token: str | None, public_url: str) -> Post:
    link = f"<{public_url}{message.path}|{message.prompt}>"
    text = f"{message.title.translate(_INERT)}. {link}"
    return _post(address.url, token, {"text": text, "unfurl_links": False})

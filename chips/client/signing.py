"""What a device signs."""

import base64
import hashlib
import time
from collections.abc import Callable


def signed_text(method: str, target: str, timestamp: str, key: str, body: bytes) -> bytes:
    """`target` is the path with its query as sent; `key` is the Idempotency-Key header, or ""."""
    parts = (method, target, timestamp, key, hashlib.sha256(body).hexdigest())
    # HTTP libraries read header bytes as Latin-1, so this gives back the bytes that were sent.
    return "\n".join(parts).encode("latin-1")


def signed_headers(
    device_id: str, sign: Callable[[bytes], bytes], method: str, target: str, key: str, body: bytes
) -> dict[str, str]:
    timestamp = str(time.time_ns() // 1_000_000)
    signature = sign(signed_text(method, target, timestamp, key, body))
    return {
        "X-Chips-Device": device_id,
        "X-Chips-Timestamp": timestamp,
        "X-Chips-Signature": base64.b64encode(signature).decode(),
    }

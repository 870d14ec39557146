"""What a device signs."""

import hashlib


def signed_text(method: str, target: str, timestamp: str, key: str, body: bytes) -> bytes:
    """`target` is the path with its query as sent; `key` is the Idempotency-Key header, or ""."""
    parts = (method, target, timestamp, key, hashlib.sha256(body).hexdigest())
    # HTTP libraries read header bytes as Latin-1, so this gives back the bytes that were sent.
    return "\n".join(parts).encode("latin-1")

"""Every way that Chips says no. Each carries its status, and the API maps it to HTTP once."""

from typing import Any, ClassVar


class Refusal(Exception):
    """`details` go into the error envelope beside the code and the message."""

    status: ClassVar[int]
    code: ClassVar[str]

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details


class InvalidFrame(Refusal):
    status, code = 400, "invalid_frame"


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    status, code = 404, "not_found"


class TooSlow(Refusal):
    status, code = 408, "invalid_frame"


class Conflict(Refusal):
    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class InvalidEvent(Refusal):
    status, code = 422, "invalid_event"

    @classmethod
    def at(cls, path: str, message: str) -> "InvalidEvent":
        """One field is wrong."""
        return cls(f"{path} {message}.", issues=[{"path": path, "message": message}])


class RateLimited(Refusal):
    status, code = 429, "rate_limited"


class Unavailable(Refusal):
    status, code = 503, "unavailable"

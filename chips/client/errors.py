"""What goes wrong, in words for a person or an agent. Every error here is a `Failure`."""

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.client.values import Record


class Failure(Exception):
    """Something was not done, and the message says why. It ends a command with exit status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Unreachable(Failure):
    """Chips is down, stalled, busy or talking nonsense, so a later try may work.

    `status` is the answer's, if there was one. `sent` is whether the request may have arrived.
    """

    def __init__(self, message: str, status: int | None = None, sent: bool = True) -> None:
        super().__init__(message)
        self.status = status
        self.sent = sent


class Refused(Failure):
    """Chips would not take the request. `error` is what its envelope held."""

    def __init__(self, message: str, status: int = 400, error: "Record | None" = None) -> None:
        super().__init__(message)
        self.status = status
        self.error = error or {}


class Denied(Failure):
    """A person or a rule said no, or the ask was closed without a yes."""


class Stopped(Denied):
    """A person stopped the run."""


class AlreadyRan(Denied):
    """The call with this key has run before, and one yes is good for one run."""


class Expired(Failure):
    """Nobody answered in time."""

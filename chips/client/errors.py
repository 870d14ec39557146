"""What goes wrong, in words for a person."""


class Failure(Exception):
    """Ends a command with one clear line and exit status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

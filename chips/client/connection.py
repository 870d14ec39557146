"""A harness's way to Chips: where it is, its token, and how long it waits."""

import os
import time

from chips.client.endpoint import Endpoint, cause_of, seconds_in
from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.client.values import Record, decode, text_in

EIGHT_HOURS = 8 * 3600
LEASE_SECONDS = 900
VARIABLES = {
    name: f"CHIPS_{name.upper()}" for name in ("url", "harness_id", "harness_token", "space_id")
}
_REPORT_SECONDS = 2


def connection_path(name: str) -> str:
    return os.path.join(chips_home(), "harnesses", f"{name}.json")


class Connection(Endpoint):
    def __init__(self, fields: Record, path: str | None = None) -> None:
        self.fields = fields
        self.path = path
        self.harness_id = text_in(fields, "harness_id").strip()
        self.space_id = text_in(fields, "space_id").strip()
        url = text_in(fields, "url").strip().rstrip("/")
        token = text_in(fields, "harness_token").strip()
        source = path or "the environment"
        if not (url.lower().startswith(("http://", "https://")) and url.isprintable()):
            raise Failure(f"The URL of Chips in {source} must start with http:// or https://.")
        if not (self.harness_id and token and (self.harness_id + token).isprintable()):
            raise Failure(f"The harness's id or token in {source} is missing or damaged.")
        bearer = {"Authorization": f"Bearer {token}"}
        super().__init__(url, fields.get("certfile"), lambda *_: bearer)

    @classmethod
    def from_file(cls, path: str) -> "Connection":
        try:
            with open(path, "rb") as file:
                return cls(decode(file.read()), path)
        except (OSError, ValueError) as error:
            raise Failure(f"Cannot read the token in {path} ({cause_of(error)}).") from None

    @classmethod
    def from_environment(cls) -> "Connection | None":
        fields = {name: os.environ.get(variable) for name, variable in VARIABLES.items()}
        if not (fields["harness_id"] or fields["harness_token"]):
            return None
        for name, variable in VARIABLES.items():
            if not fields[name] and name != "space_id":
                raise Failure(f"{variable} is not set, but its fellow variables are.")
        return cls(fields)

    def expires_in(self, default: float) -> float:
        """How long an ask lasts: never longer than the hooks' timeouts were installed for."""
        installed: float | None = self.fields.get("expires_in")
        wanted = seconds_in("CHIPS_EXPIRES_IN", installed or default)
        return min(wanted, installed or wanted)

    def report_deadline(self) -> float:
        """For what is not worth keeping anyone waiting."""
        return time.time() + min(_REPORT_SECONDS, self.patience)

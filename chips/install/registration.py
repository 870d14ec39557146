"""The server's half of connecting: which harness this is, and its token."""

from collections.abc import Callable
from typing import NamedTuple

from chips.client.connection import Connection
from chips.client.endpoint import Endpoint
from chips.client.errors import Failure, Refused
from chips.client.values import Record
from chips.install import connections
from chips.local.addresses import origin

NOT_PAIRED = (
    "This terminal is not paired. Start Chips with `chips up`, or give the --url and --code that"
    " `chips pair` shows on a terminal that is."
)


class Sponsor(NamedTuple):
    """A person's leave to connect a harness to the Chips at `url`: their device, or their code."""

    url: str
    certfile: str | None
    connect: Callable[[Record], Record]


class Wishes(NamedTuple):
    name: str | None = None
    space: str | None = None
    level: int | None = None


def by_code(url: str, code: str, certfile: str | None) -> Sponsor:
    chips, spent = Endpoint(origin(url), certfile), {"code": code, "machine": connections.machine()}
    return Sponsor(
        origin(url), certfile, lambda body: chips.request("POST", "/connect", body | spent)
    )


def register(sponsor: Sponsor, wishes: Wishes, **more: object) -> Record:
    """The sponsor's harness of that name, new if need be, as the fields of a `Connection`."""
    found = sponsor.connect(wishes._asdict() | more)
    return {
        "url": sponsor.url,
        "certfile": sponsor.certfile,
        "harness_id": found["harness_id"],
        "harness_token": found.get("token"),
        "space_id": found["space_id"],
        "person": found["person_name"],
    }


def renew(
    earlier: Record, sponsor: Sponsor | None, wishes: Wishes, title: str, first_level: int
) -> Record:
    """The earlier connection as far as it still serves, so that the harness keeps its rules."""
    # The token goes to no other address than its own: what answers there may be a stranger.
    is_there = earlier.get("harness_token") and (not sponsor or sponsor.url == earlier["url"])
    if is_there and sponsor:
        earlier = earlier | {"certfile": sponsor.certfile or earlier.get("certfile")}
    profile = profile_of(Connection(earlier)) if is_there else None
    if profile and wishes.name not in (None, profile["name"]):
        raise Failure(
            f"{title} is connected as “{profile['name']}”. For another name, which is another"
            " harness with rules of its own, first run `chips disconnect`."
        )
    if profile and not wishes.space and wishes.level in (None, profile["policy"]["autonomy"]):
        return earlier
    if not sponsor:
        raise Failure(NOT_PAIRED)
    fields = register(
        sponsor,
        wishes._replace(name=wishes.name or f"{title} on {connections.machine()}"),
        harness_id=earlier.get("harness_id") if profile or not wishes.name else None,
        has_token=bool(profile),
        first_level=first_level,
    )
    kept = earlier if fields["harness_id"] == earlier.get("harness_id") else {}
    fields["harness_token"] = fields["harness_token"] or earlier["harness_token"]
    return fields if wishes.space else fields | {"space_id": kept.get("space_id")}


def profile_of(chips: Connection) -> Record | None:
    """Its name and policy, or None if its token no longer works."""
    try:
        return chips.request("GET", f"/harnesses/{chips.harness_id}")
    except Refused as refusal:
        if refusal.status != 401:
            raise
        return None


def give_up_token(chips: Connection) -> str:
    """Returns what is left to do, if Chips could not be told."""
    try:
        chips.request("POST", "/disconnect", {})
    except Failure as failure:
        if not (isinstance(failure, Refused) and failure.status == 401):
            return f"{failure} Later, revoke the token: see `chips tokens list {chips.harness_id}`."
    return ""

"""The server on this machine: where it last ran, and the way to its database."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click
from attrs import asdict, evolve, frozen
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.cli.terminal.output import note
from chips.client.errors import Failure
from chips.local.addresses import DEFAULT_HOST, DEFAULT_PORT, url_of
from chips.local.files import private_file
from chips.local.logins import Login, home, private_half, public_half, saved_logins, use_login

if TYPE_CHECKING:
    from chips.api.node import Node


database_option = click.option(
    "--database-url",
    envvar="CHIPS_DATABASE_URL",
    show_envvar=True,
    metavar="URL",
    help="Your own PostgreSQL, instead of the private one.",
)

_DEFAULT_URL = url_of("http", DEFAULT_HOST, DEFAULT_PORT)


@frozen
class LocalServer:
    """What `chips up` last served. The database's URL is not kept: it may hold a password."""

    url: str = _DEFAULT_URL
    public_url: str = _DEFAULT_URL
    certfile: str | None = None
    external_database: bool = False

    @classmethod
    def load(cls) -> Self:
        try:
            return cls(**json.loads((home() / "server.json").read_bytes()))
        except FileNotFoundError:
            return cls()

    def save(self) -> None:
        with private_file(home() / "server.json") as file:
            file.write(json.dumps(asdict(self), indent=2).encode())


def cluster_directory() -> Path:
    return home() / "postgres"


@contextmanager
def own_database(url: str | None) -> Iterator[str]:
    """`url`, or else the private cluster's, which no other Chips may be running."""
    from chips.server.cluster import private_cluster

    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    if url:
        yield url
    else:
        with _as_failure(), private_cluster(cluster_directory(), note) as private_url:
            yield private_url


@contextmanager
def served_database(url: str | None) -> Iterator[str]:
    """The database that holds this machine's workspace, whether or not Chips is running."""
    from chips.server.cluster import has_cluster, shared_cluster

    if url:
        yield url
    elif LocalServer.load().external_database:
        raise Failure("Chips last ran here on your own PostgreSQL. Give the same --database-url.")
    elif not has_cluster(cluster_directory()):
        raise Failure(f"No Chips has run in {home()}. Check CHIPS_HOME, or give --database-url.")
    else:
        with _as_failure(), shared_cluster(cluster_directory(), note) as private_url:
            yield private_url


@contextmanager
def _as_failure() -> Iterator[None]:
    from chips.server.cluster import NoCluster

    try:
        yield
    except NoCluster as error:
        raise Failure(str(error)) from None


def terminal_name() -> str:
    return f"Terminal on {socket.gethostname()}"


async def pair_as_owner(node: "Node", server: LocalServer) -> None:
    key = Ed25519PrivateKey.generate()
    device = await node.pair(await node.owner_code(), terminal_name(), public_half(key))
    use_login(Login(server.url, device["device_id"], private_half(key), server.certfile))


async def settle_in(node: "Node", server: LocalServer, owner: str) -> bool:
    """Whether this terminal is now paired. Joining a workspace never makes anyone its owner."""
    server.save()
    if await node.found_workspace(owner):
        await pair_as_owner(node, server)
        return True
    for login in saved_logins():
        if await node.knows_device(login.device_id):
            use_login(evolve(login, url=server.url, certfile=server.certfile))
            return True
    return False

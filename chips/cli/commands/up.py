"""`chips up`: the whole server, from one command."""

import os
import pwd
import signal
import socket
from contextlib import suppress
from pathlib import Path

import click

from chips.cli.local import LocalServer, database_option, own_database, settle_in
from chips.cli.terminal.output import interactive
from chips.client.errors import Failure
from chips.local.addresses import DEFAULT_HOST, DEFAULT_PORT, origin, url_of
from chips.server.sockets import certified_name, listen, raise_open_file_limit

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_LOOPBACK_FOR = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}


def _account_name() -> str:
    try:
        account = pwd.getpwuid(os.getuid())
    except KeyError:
        return "Owner"
    name = account.pw_gecos.partition(",")[0] or account.pw_name
    return "Owner" if account.pw_uid == 0 else name


@click.command(context_settings={"show_default": True})
@click.option("--host", envvar="CHIPS_HOST", default=DEFAULT_HOST, help="Address to listen on.")
@click.option(
    "--port",
    envvar="CHIPS_PORT",
    type=click.IntRange(0, 65_535),
    default=DEFAULT_PORT,
    metavar="PORT",
    help="0 picks a free one.",
)
@click.option(
    "--public-url", envvar="CHIPS_PUBLIC_URL", metavar="URL", help="The address that phones use."
)
@database_option
@click.option(
    "--workers",
    envvar="CHIPS_WORKERS",
    type=click.IntRange(1, 32),
    default=1,
    metavar="N",
    help="Processes that serve.",
)
@click.option("--no-browser", envvar="CHIPS_NO_BROWSER", is_flag=True, help="Do not open the app.")
@click.option(
    "--certfile", envvar="CHIPS_CERTFILE", type=_FILE, help="Serve HTTPS with this chain."
)
@click.option("--keyfile", envvar="CHIPS_KEYFILE", type=_FILE, help="The certificate's key.")
@click.option(
    "--push-host",
    envvar="CHIPS_PUSH_HOST",
    multiple=True,
    metavar="HOST[:PORT]",
    help="Also send pushes here, such as to your own ntfy. A bare HOST means ports 80 and 443.",
)
@click.option(
    "--owner", envvar="CHIPS_OWNER", metavar="NAME", help="The owner's name in a new workspace."
)
@click.option(
    "--log-level",
    envvar="CHIPS_LOG_LEVEL",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
)
def up(
    host: str,
    port: int,
    public_url: str | None,
    database_url: str | None,
    workers: int,
    no_browser: bool,
    certfile: Path | None,
    keyfile: Path | None,
    push_host: tuple[str, ...],
    owner: str | None,
    log_level: str,
) -> None:
    """Run Chips in the foreground, with its own PostgreSQL.

    Each option is also a variable: --public-url is CHIPS_PUBLIC_URL. With CHIPS_METRICS_TOKEN
    set, that bearer token may read /v1/metrics.
    """
    if keyfile and not certfile:
        raise Failure("--keyfile needs --certfile.")
    # Until the server takes over the signals, SIGTERM unwinds as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    raise_open_file_limit()
    public_url = origin(public_url) if public_url else None
    sockets = listen(host, port)
    url = _own_url(sockets[0], public_url, certfile, keyfile)
    server = LocalServer(url, public_url or url, _absolute(certfile), bool(database_url))

    with suppress(KeyboardInterrupt), own_database(database_url) as database_url:
        from chips.api.node import Node
        from chips.cli.welcome import welcome
        from chips.server.failures import run
        from chips.server.processes import Launch, lead

        launch = Launch(
            database_url=database_url,
            public_url=server.public_url,
            metrics_token=os.environ.get("CHIPS_METRICS_TOKEN") or None,
            push_hosts=",".join(push_host).replace(",", " ").split(),
            certfile=server.certfile,
            keyfile=_absolute(keyfile or certfile),
            log_level=log_level.upper(),
        )

        async def move_in(node: Node) -> None:
            paired = await settle_in(node, server, owner or _account_name())
            welcome(server, sockets[0].getsockname()[0], paired, interactive() and not no_browser)

        run(lambda: lead(launch, sockets, workers, move_in))


def _own_url(
    listener: socket.socket, public_url: str | None, certfile: Path | None, keyfile: Path | None
) -> str:
    """Where this machine reaches the server. Over HTTPS, only a certified name will do."""
    address, port = listener.getsockname()[:2]
    if not certfile:
        return url_of("http", _LOOPBACK_FOR.get(address, address), port)
    name = certified_name(certfile, keyfile)
    if url := public_url or (name and url_of("https", name, port)):
        return url
    raise Failure("The certificate names no single host, so give --public-url.")


def _absolute(path: Path | None) -> str | None:
    return str(path.absolute()) if path else None

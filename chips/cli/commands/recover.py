"""`chips recover`: whoever can reach the database can get the owner back in."""

import click

from chips.cli.local import LocalServer, database_option, pair_as_owner, served_database
from chips.cli.terminal.output import say
from chips.local.logins import home


@click.command()
@database_option
def recover(database_url: str | None) -> None:
    """Pair this terminal as the owner, after losing every device.

    Run it in the server's own shell, whether or not Chips is running. The log records it.
    """
    from chips.api.node import Settings
    from chips.server.failures import run
    from chips.server.node import open_node

    server = LocalServer.load()
    with served_database(database_url) as url:

        async def pair() -> None:
            settings = Settings(database_url=url, public_url=server.public_url, home=home())
            async with open_node(settings) as node:
                await pair_as_owner(node, server)

        run(pair)
    say("This terminal is paired as the owner.")
    say("Revoke what you lost with `chips devices revoke`, then `chips pair` a new phone.")

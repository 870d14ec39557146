"""`chips policy`: what each harness may do without asking. Each module gives its `COMMANDS`."""

from importlib import import_module
from pkgutil import iter_modules

import click

from chips.cli.listing import ListsByDefault


@click.group(cls=ListsByDefault)
def policy() -> None:
    """See and change what harnesses may do without asking."""


for _module in iter_modules(__path__):
    for _command in import_module(f"{__name__}.{_module.name}").COMMANDS:
        policy.add_command(_command)

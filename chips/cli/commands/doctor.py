"""`chips doctor`: what is wrong, and how to put it right."""

import sys

import click

from chips.cli.terminal.output import json_option, print_json, say
from chips.install.doctor import Device, examine

_MARKS = {"ok": ("ok  ", "green"), "advice": ("note", "yellow"), "fault": ("FIX ", "red")}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the server, the tokens and the hooks.

    Exits 1 if something needs fixing.
    """
    topics = examine(_as_this_terminal)
    if as_json:
        checks = [{"topic": topic, **each._asdict()} for topic in topics for each in topics[topic]]
        print_json({"checks": checks})
    else:
        for topic, findings in topics.items():
            say(topic, bold=True)
            for finding in findings:
                mark, colour = _MARKS[finding.status]
                click.secho(f"  {mark}  ", fg=colour, nl=False)
                say(finding.what)
                for line in finding.fix.splitlines():
                    say(f"        {line}", dim=finding.status != "fault")
    sys.exit(any(each.status == "fault" for findings in topics.values() for each in findings))


def _as_this_terminal() -> Device:
    from chips.cli.device import Client

    return Client.load()

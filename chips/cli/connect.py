"""`chips connect` and `chips disconnect`."""

import click

from chips.cli.client import Client


@click.command()
@click.argument("harness", type=click.Choice(["custom"]))
@click.option("--name", required=True)
@click.option("--space")
@click.option("--level", type=click.IntRange(0, 3))
def connect(harness: str, name: str, space: str | None, level: int | None) -> None:
    """Register a harness."""
    client = Client.load()
    space_id = client.space(space)["space_id"] if space else None
    made = client.post("/harnesses", {"name": name, "space_id": space_id, "level": level})
    for variable, value in (
        ("URL", client.url),
        ("HARNESS_ID", made["harness_id"]),
        ("HARNESS_TOKEN", made["token"]),
        ("SPACE_ID", made["space_id"]),
    ):
        quoted = value.replace("'", "'\\''")
        click.echo(f"export CHIPS_{variable}='{quoted}'")

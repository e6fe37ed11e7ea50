"""`softsense keys`. It works on the database itself, so the first key needs no other."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from softsense.cli import output
from softsense.cli.flags import DataDir, Json

if TYPE_CHECKING:
    from softsense.db import Database

commands = typer.Typer(
    name="keys", help="Create, list and revoke API keys, with the server's settings.", no_args_is_help=True
)


@commands.command()
def create(
    name: str,
    role: Annotated[Literal["admin", "plant", "viewer"], typer.Option()],
    sensor: Annotated[
        list[str] | None, typer.Option(help="Limit a plant key to this sensor. Repeatable.")
    ] = None,
    if_first: Annotated[
        bool, typer.Option("--if-first", help="Do nothing if there has ever been a key.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a new key, which cannot be shown again. From the first on, every request needs one."""
    from softsense.services import keys

    db = _open(data_dir)
    if not (if_first and keys.list_all(db)):
        secret = keys.create(db, name, role, sensor or [])
        _let_servers_notice()
        print(secret)
        output.say(f"Created {name} in {db.engine.url.database}. Keep the key now: it is not stored.")


@commands.command("list")
def list_all(json: Json = False, data_dir: DataDir = None) -> None:
    """Show each key's name and role."""
    from softsense.services import keys

    columns = {
        "Name": lambda key: key.name,
        "Role": lambda key: key.role,
        "Sensors": lambda key: " ".join(key.sensors),
        "Created": lambda key: key.created_at,
        "Revoked": lambda key: key.revoked_at,
    }
    output.listing(keys.list_all(_open(data_dir)), columns, json)


@commands.command()
def revoke(name: str, data_dir: DataDir = None) -> None:
    """End a key. Once this returns, no server takes it."""
    from softsense.services import keys

    keys.revoke(_open(data_dir), name)
    _let_servers_notice()


def _open(data_dir: Path | None) -> "Database":
    from softsense.cli.startup import migrated, read_settings

    return migrated(read_settings(data_dir))


def _let_servers_notice() -> None:
    from softsense.services.fresh import FRESH_SECONDS

    time.sleep(FRESH_SECONDS)

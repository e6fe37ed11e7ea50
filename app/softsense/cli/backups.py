"""`softsense backup` and `softsense restore`. Both work on the database itself."""

from pathlib import Path
from typing import Annotated

import typer

from softsense.cli import output
from softsense.cli.flags import DataDir

commands = typer.Typer()

TOLD = ("dataset", "model", "sensor", "reading", "lab", "key")


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)], data_dir: DataDir = None) -> None:
    """Copy the whole store into one new file. The service may be running."""
    from softsense.cli.startup import opening, read_settings
    from softsense.db.backup import back_up

    with opening(read_settings(data_dir)) as db:
        _tell(f"Saved to {file}", back_up(db, file))


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data_dir: DataDir = None
) -> None:
    """Fill an empty store, SQLite or Postgres, from a backup."""
    from softsense.cli.startup import opening, read_settings
    from softsense.db import backup

    with opening(read_settings(data_dir)) as db:
        _tell(f"Restored into {db.engine.url.database}", backup.restore(file, db))


def _tell(done: str, counts: dict[str, int]) -> None:
    output.say(f"{done}: {', '.join(output.count(counts[f'{kind}s'], kind) for kind in TOLD)}.")

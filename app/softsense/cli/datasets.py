"""`softsense datasets`."""

from typing import Annotated

import typer

from softsense.cli import flags, output, views
from softsense.cli.flags import Fields, Id, Json, Limit, NewFile, Out
from softsense.cli.groups import sharing
from softsense.cli.remote import connect, source_of

commands = typer.Typer(
    name="datasets", help="Upload, list, show, export and delete datasets.", no_args_is_help=True
)


@commands.command()
@sharing(reading=flags.reading)
def upload(
    file: NewFile,
    *,
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
    json: Json = False,
    reading: Fields,
) -> None:
    """Store a file, and show how it was read."""
    output.show(connect().datasets.upload(source_of(file), name=name, **reading), views.dataset, json)


@commands.command("list")
def list_all(limit: Limit = None, json: Json = False) -> None:
    """Newest first."""
    output.listing(
        connect().datasets.list(limit),
        {
            "Id": lambda d: d.id,
            "Name": lambda d: d.name,
            "Rows": lambda d: d.rows,
            "Columns": lambda d: len(d.columns),
            "From": lambda d: d.time and d.time.start.astimezone().date(),
            "To": lambda d: d.time and d.time.end.astimezone().date(),
        },
        json,
    )


@commands.command()
def show(dataset_id: Id, json: Json = False) -> None:
    """Its columns, and how it was read."""
    output.show(connect().datasets.get(dataset_id), views.dataset, json)


@commands.command()
def export(dataset_id: Id, out: Out = None) -> None:
    """The file as it was uploaded."""
    output.file(connect().datasets.stream_file(dataset_id), out)


@commands.command()
def delete(dataset_id: Id) -> None:
    """Remove it. Its models keep working."""
    connect().datasets.delete(dataset_id)

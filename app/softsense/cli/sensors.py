"""`softsense sensors`."""

from typing import Annotated

import typer

from softsense.cli import flags, output, views
from softsense.cli.flags import Fields, File, Json, Limit, Name, NewFile, Out
from softsense.cli.groups import sharing
from softsense.cli.output import count
from softsense.cli.remote import connect, dataset_of, notes, source_of

commands = typer.Typer(
    name="sensors", help="List, show, feed, export and roll back sensors.", no_args_is_help=True
)

Bound = Annotated[str | None, typer.Option(metavar="TIME", help="In ISO 8601.")]


@commands.command("list")
def list_all(limit: Limit = None, json: Json = False) -> None:
    """Each one's latest estimate and health."""
    output.listing(
        connect().sensors.list(limit),
        {
            "Name": lambda s: s.name,
            "Value": lambda s: s.latest and s.latest.value,
            "Unit": lambda s: s.unit,
            "Status": lambda s: s.latest and s.latest.status,
            "Health": lambda s: s.health.state,
            "Last reading": lambda s: s.latest and s.latest.time,
        },
        json,
    )


@commands.command()
def show(name: Name, json: Json = False) -> None:
    """Its estimate, status, bias and health."""
    output.show(connect().sensors.get(name), views.sensor, json)


@commands.command()
@sharing(reading=flags.reading)
def feed(name: Name, file: File, *, json: Json = False, reading: Fields) -> None:
    """Store each row of a file as a reading."""
    client = connect()
    client.sensors.get(name)
    with dataset_of(client, file, reading, discard=True) as dataset:
        statuses = client.sensors.feed(name, dataset)
    if json:
        output.as_json(dict(statuses))
    else:
        parts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
        output.line(f"Stored {count(statuses.total(), 'reading')}: {parts}.")


@commands.command()
@sharing(reading=flags.reading)
def labs(
    name: Name,
    file: NewFile,
    *,
    column: Annotated[str | None, typer.Option(help="The results. Default: the model's target.")] = None,
    json: Json = False,
    reading: Fields,
) -> None:
    """Enter each lab result in a file."""
    answer = connect().sensors.upload_labs(name, source_of(file), column=column, **reading)
    notes(answer.notes)
    if json:
        output.as_json(answer)
    else:
        bias = output.cell(answer.bias)
        output.line(
            f"Read {count(answer.labs, 'lab')}, and accepted {answer.accepted:,}. The bias is {bias}."
        )


@commands.command()
def export(name: Name, start: Bound = None, end: Bound = None, out: Out = None) -> None:
    """Its predictions as they were served, as CSV."""
    first = flags.moment(start, "--start") if start else None
    last = flags.moment(end, "--end") if end else None
    output.file(connect().sensors.stream_history(name, first, last), out)


@commands.command()
def rollback(name: Name, json: Json = False) -> None:
    """Return to the version that the present one replaced."""
    output.show(connect().sensors.rollback(name), views.sensor, json)


@commands.command()
def delete(name: Name) -> None:
    """Remove it with its readings and labs. Its models stay."""
    connect().sensors.delete(name)

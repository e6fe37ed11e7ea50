"""`softsense jobs`."""

import csv
import io

import typer

from softsense.cli import output, views
from softsense.cli.flags import Id, Json, Limit, Out
from softsense.cli.remote import connect

commands = typer.Typer(name="jobs", help="List, show, export and cancel training jobs.", no_args_is_help=True)


@commands.command("list")
def list_all(limit: Limit = None, json: Json = False) -> None:
    """Newest first."""
    output.listing(
        connect().jobs.list(limit),
        {
            "Id": lambda j: j.id,
            "Status": lambda j: j.status,
            "Target": lambda j: j.target,
            "Method": lambda j: j.method,
            "Created": lambda j: j.created_at,
        },
        json,
    )


@commands.command()
def show(job_id: Id, json: Json = False) -> None:
    """Its state, its model, and what it left out."""
    output.show(connect().jobs.get(job_id), views.job, json)


@commands.command()
def wait(job_id: Id, json: Json = False) -> None:
    """Follow it until it ends. Ctrl-C leaves it running."""
    output.show(connect().jobs.wait(job_id), views.job, json)


@commands.command()
def cancel(job_id: Id, json: Json = False) -> None:
    """End it, with no model."""
    output.show(connect().jobs.cancel(job_id), views.job, json)


@commands.command()
def export(job_id: Id, out: Out = None) -> None:
    """Its error at each iteration, as CSV."""
    columns = vars(connect().jobs.history(job_id))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    output.file(iter([text.getvalue().encode()]), out)


@commands.command()
def methods(json: Json = False) -> None:
    """The training methods and their options."""
    output.listing(
        connect().jobs.methods(),
        {
            "Method": lambda m: m.name,
            "Summary": lambda m: m.summary,
            "Options": lambda m: ", ".join(m.options),
        },
        json,
    )

"""`softsense models`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from softsense.cli import output, views
from softsense.cli.flags import Json, Limit, ModelId, Out
from softsense.cli.remote import connect

commands = typer.Typer(
    name="models", help="List, show, export, import and delete models.", no_args_is_help=True
)


@commands.command("list")
def list_all(limit: Limit = None, json: Json = False) -> None:
    """Newest first."""
    output.listing(
        connect().models.list(limit),
        {
            "Id": lambda m: m.id,
            "Target": lambda m: m.target,
            "Method": lambda m: m.method,
            "Verdict": lambda m: m.verdict.grade,
            "Test RMSE": lambda m: m.metrics.test.rmse,
            "Created": lambda m: m.created_at.astimezone().date(),
        },
        json,
    )


@commands.command()
def show(model_id: ModelId, json: Json = False) -> None:
    """Its verdict, errors and inputs."""
    output.show(connect().models.get(model_id), views.model, json)


@commands.command()
def export(
    model_id: ModelId,
    out: Out = None,
    format: Annotated[
        Literal["json", "onnx"] | None, typer.Option(help="Default: json, unless --out ends in .onnx.")
    ] = None,
) -> None:
    """JSON for another server or for Python, or ONNX."""
    from softsense.client.models import format_of

    output.file(connect().models.stream_file(model_id, format or format_of(out or "")), out)


@commands.command("import")
def import_file(file: Annotated[Path, typer.Argument(metavar="FILE")], json: Json = False) -> None:
    """Store a JSON export under a new id."""
    output.show(connect().models.import_file(file), views.model, json)


@commands.command()
def delete(model_id: ModelId) -> None:
    """Remove it, unless a sensor needs it."""
    connect().models.delete(model_id)

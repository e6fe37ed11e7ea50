"""Commands for the everyday job: train, compare, predict and deploy."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from softsense.cli import flags, output, views
from softsense.cli.flags import PAIR, Fields, File, Json, ModelId, Name, Out
from softsense.cli.groups import sharing
from softsense.cli.output import say
from softsense.cli.remote import connect, dataset_of, notes

if TYPE_CHECKING:
    from softsense.client import Client
    from softsense.client.shapes import Dataset

commands = typer.Typer()

Target = Annotated[str, Option(help="The column to estimate.")]
Labs = Annotated[str | None, Option(metavar="FILE", help="A second, sparse file that holds the target.")]
LabsRead = Annotated[list[str] | None, Option(metavar=PAIR, help="As --read, for the lab file.")]
# A linear model to beat, and the methods of the papers.
COMPARED = ["linear", "marquardt", "gdr", "taguchi"]
INTERRUPTED = 130


@commands.command()
@sharing(fields=flags.training, reading=flags.reading)
def train(
    file: File,
    *,
    target: Target,
    labs: Labs = None,
    method: Annotated[str, Option(help="`softsense jobs methods` lists them.")] = "auto",
    json: Json = False,
    fields: Fields,
    reading: Fields,
    labs_read: LabsRead = None,
) -> None:
    """Upload a file, train a model, and print the verdict. Ctrl-C cancels the job."""
    client = connect()
    with _sources(client, file, labs, reading, labs_read, fields) as (tags, results):
        model = client.train(tags, target, labs=results, method=method, **fields)
    output.show(model, views.model, json)


@commands.command()
@sharing(fields=flags.training, reading=flags.reading)
def compare(
    file: File,
    *,
    target: Target,
    labs: Labs = None,
    method: Annotated[
        list[str] | None,
        Option(
            "--method",
            "--methods",
            metavar="NAME",
            help=f"Repeatable, or with commas. Default: {','.join(COMPARED)}.",
        ),
    ] = None,
    json: Json = False,
    fields: Fields,
    reading: Fields,
    labs_read: LabsRead = None,
) -> None:
    """Train several methods on the same rows. Ctrl-C cancels them."""
    client, methods = connect(), ",".join(method or COMPARED).replace(",", " ").split()
    with _sources(client, file, labs, reading, labs_read, fields) as (tags, results):
        comparison = client.compare(tags, target, methods, labs=results, **fields)
    notes(comparison.jobs[0].notes)
    output.show(comparison, lambda shown: views.methods(client, shown.jobs), json)
    for job in comparison.jobs:
        if job.status != "succeeded":
            say(f"Error: {job.method} gave no model. {job.error or 'Its job was cancelled.'}")
    if comparison.status != "succeeded":
        raise typer.Exit(1)


@commands.command()
@sharing(reading=flags.reading)
def predict(model_id: ModelId, file: File, *, out: Out = None, json: Json = False, reading: Fields) -> None:
    """Print a model's prediction for each row of a file, as CSV."""
    client = connect()
    # Before a long upload, not after it.
    model = client.models.get(model_id)
    with dataset_of(client, file, reading, discard=True) as dataset:
        if json:
            text = io.BytesIO()
            client.models.score(model, dataset).write_json(text)
            output.file(iter([text.getvalue(), b"\n"]), out)
        else:
            output.file(client.models.stream_scores(model, dataset), out)
    if model.verdict.grade != "usable":
        say(f"Warning: the model is {model.verdict.grade.replace('_', ' ')}. {model.verdict.reasons[0]}")


@commands.command()
def deploy(
    model_id: ModelId,
    name: Name,
    challenger: Annotated[
        bool, Option("--challenger", help="Run it in shadow of the sensor's model.")
    ] = False,
    same_quality: Annotated[
        bool, Option("--same-quality", help="It is the sensor's quality, under another name or unit.")
    ] = False,
    setting: Annotated[
        list[str] | None, Option("--set", metavar=PAIR, help="A setting of the sensor, such as gain=0.3.")
    ] = None,
    json: Json = False,
) -> None:
    """Make a sensor from a model, or make the model its next version."""
    settings = flags.values(setting, "--set")
    if challenger and settings:
        raise typer.BadParameter("A challenger has the sensor's settings.", param_hint="--set")
    sensors = connect().sensors
    if challenger:
        sensor = sensors.challenge(name, model_id, same_quality=same_quality)
    else:
        sensor = sensors.deploy(name, model_id, same_quality=same_quality, **settings)
    output.show(sensor, views.sensor, json)


@contextmanager
def _sources(
    client: "Client",
    file: str,
    labs: str | None,
    reading: Fields,
    labs_read: list[str] | None,
    fields: Fields,
) -> Iterator[tuple["Dataset", "Dataset | None"]]:
    """The tags' time zone is also that of the labs and of `--exclude`, or they would not line up."""
    zone = flags.given({"timezone": reading.get("timezone")})
    lab_reading = zone | flags.read_options(labs_read, "--labs-read")
    try:
        with ExitStack() as stack:
            tags = stack.enter_context(dataset_of(client, file, reading, discard=False))
            if zone and "exclude" in fields:
                fields["exclude"] = flags.in_zone(fields["exclude"], zone["timezone"])
            yield (
                tags,
                stack.enter_context(dataset_of(client, labs, lab_reading, discard=False)) if labs else None,
            )
    except KeyboardInterrupt as interrupt:
        trouble = getattr(interrupt, "__notes__", None)
        say(f"Stopped, but not cancelled. {trouble[0]}" if trouble else "Cancelled.")
        raise typer.Exit(INTERRUPTED) from None

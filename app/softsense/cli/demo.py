"""The demonstration: the whole job on simulated data, through the public API."""

import json
import shlex
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn
from rich.table import Table

from softsense.cli.simulated import write_files
from softsense.client import Client, Json
from softsense.core.simulator import LAB_NOISE, TAGS, TARGET, steady_rows

METHODS = ("marquardt", "gdr", "taguchi")
# The paper's network and test rows.
JOB = {"target": TARGET, "hidden": [10], "test_rows": 76}


def run_demo(url: str, folder: Path) -> None:
    client, console = Client(url), Console(highlight=False, markup=False, soft_wrap=True)
    [path] = write_files(folder)
    dataset = client.upload(path)
    console.print(f"\nUploaded {dataset['rows']} rows of simulated FCC stabiliser data from {path}.\n")

    with Progress("{task.description}", BarColumn(), TaskProgressColumn(), console=console) as bars:

        def train(method: str) -> Json:
            bar = bars.add_task(method, total=1)
            return client.train(
                lambda done: bars.update(bar, completed=done), dataset_id=dataset["id"], method=method, **JOB
            )

        jobs = [train(method) for method in METHODS]
    console.print()
    console.print(_errors(client, jobs))

    *readings, lab = (float(steady_rows().columns[name][-1]) for name in (*TAGS, TARGET))
    row, model_id = dict(zip(TAGS, readings, strict=True)), jobs[0]["model_id"]
    [prediction] = client.predict(model_id, [row])
    console.print(
        f"\nFor the last row, which it never saw, the Marquardt model gives an RVP of "
        f"{prediction['value']:.1f} kPa ({prediction['status']}). The simulated lab found {lab:.1f} kPa.\n\n"
        f"Try it from another terminal:\n\n"
        f"curl {url}/api/v1/models/{model_id}/predict -H 'Content-Type: application/json' "
        f"-d {shlex.quote(json.dumps({'rows': [row]}))}\n\n"
        f"curl {url}/api/v1/models/{model_id}\n\n"
        f"curl {url}/api/v1/jobs/{jobs[0]['id']}/history\n"
    )


def _errors(client: Client, jobs: list[Json]) -> Table:
    table = Table("Method", title=f"RMSE in kPa on simulated data (lab noise: {LAB_NOISE:g})")
    for heading in ("Training", "Validation", "Test", "Iterations", "Seconds"):
        table.add_column(heading, justify="right")
    for job in jobs:
        metrics, history = client.model(job["model_id"])["metrics"], client.history(job["id"])
        errors = (f"{metrics[part]['rmse']:.2f}" for part in ("train", "validation", "test"))
        table.add_row(
            job["method"], *errors, f"{history['iteration'][-1]:,}", f"{history['seconds'][-1]:.3f}"
        )
    return table

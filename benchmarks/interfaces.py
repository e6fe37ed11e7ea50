"""What the client and the command add to plain REST calls that do the same work on the same server."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

import httpx
import numpy as np
import pandas as pd

from benchmarks.report import duration, print_table
from softsense import Client
from softsense.core.simulator import TARGET, steady_rows
from softsense.tables import write_csv
from tests.harness import SOFTSENSE, Service, run

# Rows, and how many times each way is timed. The ways take turns, and the quickest time of each counts.
SIZES = {"small": (276, 7), "large": (200_000, 3)}
REQUEST_ROWS = 20_000
JOB = {"method": "marquardt", "max_iterations": 10}
Way = Callable[[], object] | None


def command(service: Service, *arguments: object) -> None:
    result = run(SOFTSENSE, *arguments, cwd=service.folder, env={"SOFTSENSE_URL": service.url})
    assert result.returncode == 0, result.stderr


def tasks(service: Service, rest: httpx.Client, path: Path) -> Iterator[tuple[str, list[Way]]]:
    """Each by REST, by the client with a path or rows, by the client with a frame, and by the command."""
    client, frame = Client(service.url, api_key=""), pd.read_csv(path, index_col="time", parse_dates=True)

    def upload() -> str:
        with path.open("rb") as file:
            return rest.post("/datasets", files={"file": file}).raise_for_status().json()["id"]

    def train() -> str:
        job = rest.post("/jobs", json={"dataset_id": upload(), "target": TARGET, **JOB}).json()
        model_id = rest.get(f"/jobs/{job['id']}", params={"wait": 60}).json()["model_id"]
        return rest.get(f"/models/{model_id}").raise_for_status().json()["id"]

    def score() -> None:
        dataset = upload()
        rest.get(f"/models/{model}/score", params={"dataset_id": dataset}).raise_for_status()
        rest.delete(f"/datasets/{dataset}").raise_for_status()

    model, some = train(), frame.head(REQUEST_ROWS).tz_convert(None).reset_index(drop=True)
    rows, flags = some.to_dict("records"), [f"--{k.replace('_', '-')}={v}" for k, v in JOB.items()]
    yield (
        "Upload",
        [
            upload,
            lambda: client.datasets.upload(path, progress=False),
            lambda: client.datasets.upload(frame, progress=False),
            lambda: command(service, "datasets", "upload", path),
        ],
    )
    yield (
        "Upload and train",
        [
            train,
            lambda: client.train(path, TARGET, progress=False, **JOB),
            lambda: client.train(frame, TARGET, progress=False, **JOB),
            lambda: command(service, "train", path, "--target", TARGET, *flags),
        ],
    )
    yield (
        "Predict a file",
        [
            score,
            lambda: client.models.score(model, path, progress=False),
            lambda: client.models.score(model, frame, progress=False),
            lambda: command(service, "predict", model, path),
        ],
    )
    yield (
        f"Predict {len(rows):,} rows in a request",
        [
            lambda: rest.post(f"/models/{model}/predict", json={"rows": rows}).raise_for_status().json(),
            lambda: client.models.predict(model, rows),
            lambda: client.models.predict(model, some),
            None,
        ],
    )


def seconds(way: Way) -> float:
    if way is None:
        return np.nan
    began = perf_counter()
    way()
    return perf_counter() - began


def measure(service: Service) -> Iterator[list[str]]:
    rest = httpx.Client(base_url=f"{service.url}/api/v1", timeout=120, trust_env=False)
    for size, (rows, repeats) in SIZES.items():
        records = steady_rows(rows)
        minutes = records.times[0] + np.arange(rows).astype("timedelta64[m]")
        (path := service.folder / f"{size}.csv").write_bytes(write_csv(records.columns, minutes))
        for task, ways in tasks(service, rest, path):
            plain, *others = np.min([list(map(seconds, ways)) for _ in range(repeats)], axis=0)
            ratios = [
                "" if np.isnan(other) else f"{other / plain:.2f} ({duration(other)})" for other in others
            ]
            yield [task, f"{rows:,} rows, {path.stat().st_size / 1e6:.2g} MB", duration(plain), *ratios]
    helped = min(seconds(lambda: command(service, "--help")) for _ in range(7))
    yield ["`--help` (target: 0.3 s)", "", "", "", "", duration(helped)]


def main() -> None:
    header = ["Task", "Simulated input", "REST", "Client / REST", "With a frame / REST", "Command / REST"]
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), workers=1) as service:
        print_table("The client and the command beside REST", header, measure(service))

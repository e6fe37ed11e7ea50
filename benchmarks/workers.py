"""What a second worker gains on a batch of jobs."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

from benchmarks import data
from benchmarks.report import duration, print_table
from softsense.tables import write_csv
from tests.harness import Postgres, Service

JOBS, ROUNDS = 8, 2


def batch_seconds(postgres: Postgres | None, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), postgres, workers=workers) as service:
        api = service.api
        dataset = api.upload(write_csv(data.simulated_columns(600, 12), None))

        def batch(jobs: int) -> float:
            began = perf_counter()
            for job in [api.submit(dataset, "y", method="auto") for _ in range(jobs)]:
                assert api.read(f"/jobs/{job['id']}", wait=60)["status"] == "succeeded"
            return perf_counter() - began

        batch(2)
        return min(batch(JOBS) for _ in range(ROUNDS))


def main() -> None:
    rows = []
    for stack in ("Embedded", "Postgres and Redis"):
        with ExitStack() as servers:
            postgres = None if stack == "Embedded" else servers.enter_context(Postgres(durable=True))
            one, two = (batch_seconds(postgres, workers) for workers in (1, 2))
        rows.append([stack, duration(one), duration(two), f"{one / two:.2f}"])
    print_table(
        f"{JOBS} `auto` jobs on simulated data", ["Stack", "One worker", "Two", "Times as fast"], rows
    )

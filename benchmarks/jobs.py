"""Jobs through a real service: the delay around a short one, and what recording costs a long one."""

import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.report import duration, print_table
from softsense.core.fit import fit
from softsense.core.simulator import TARGET, steady_rows
from softsense.core.training import Watch
from softsense.services.job_request import JobRequest
from softsense.services.preparation import prepare
from softsense.tables import write_csv
from tests.harness import Service

PAPER_JOB = {"target": TARGET, "method": "marquardt", "hidden": [10], "test_rows": 76}
# The cheapest iterations there are, so the most history for each second of training.
BUSY_JOB = PAPER_JOB | {
    "method": "gdr",
    "published": True,
    "validation_fraction": 0,
    "max_iterations": 80_000,
}


def run_job(service: Service, request: dict) -> tuple[float, dict]:
    """Seconds from posting it to hearing that it has succeeded."""
    began = perf_counter()
    job = service.api.post("/jobs", json=request).json()
    job = service.api.read(f"/jobs/{job['id']}", wait=60)
    assert job["status"] == "succeeded", job
    return perf_counter() - began, job


def recording_ratio(service: Service, request: dict) -> float:
    """A worker's time from claiming the job to ending it, over the same fit with no database."""
    job = run_job(service, request)[1]
    started, finished = (np.datetime64(job[key].removesuffix("Z")) for key in ("started_at", "finished_at"))
    plan = prepare(service.db, JobRequest(**request)).plan
    began = perf_counter()
    fit(plan, Watch())
    return (finished - started) / np.timedelta64(1, "s") / (perf_counter() - began)


def main() -> None:
    records = steady_rows()
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), workers=1) as service:
        dataset = {"dataset_id": service.api.upload(write_csv(records.columns, records.times))["id"]}
        _, *short = (run_job(service, dataset | PAPER_JOB | {"seed": seed})[0] for seed in range(21))
        ratios = [recording_ratio(service, dataset | BUSY_JOB) for _ in range(9)]
    table = [
        ["The paper's FCC job, from POST to `succeeded`", duration(np.median(short)), duration(max(short))],
        [
            "What the database adds to 80,000 GDR iterations",
            f"{np.median(ratios) - 1:.1%}",
            f"{max(ratios) - 1:.1%}",
        ],
    ]
    print_table("Jobs on a warm service, with simulated data", ["Measure", "Median", "Worst"], table)

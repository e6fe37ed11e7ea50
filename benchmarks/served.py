"""A real service with two models of the simulated FCC unit, for the benchmarks of serving."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import wrk
from softsense.core.arrays import Matrix
from softsense.core.simulator import TAGS, Records, minute_data, steady_rows
from softsense.services import keys
from softsense.services.fresh import FRESH_SECONDS
from softsense.tables import write_csv
from tests.harness import Postgres, Service

PLAIN, DELAYED = "8-10-1", "`auto` with delays"


@dataclass(frozen=True)
class Served:
    service: Service
    models: dict[str, dict]
    key: str

    @contextmanager
    def training(self) -> Iterator[None]:
        job = self.service.api.start_long_job()
        try:
            yield
        finally:
            self.service.api.cancel(job)


@contextmanager
def served(postgres: bool = False) -> Iterator[Served]:
    """Every request needs its key. Its API process is pinned to one core, and its worker is not."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Postgres(durable=True)) if postgres else None
        service = stack.enter_context(Service(folder, server))

        def upload(records: Records) -> dict:
            return service.api.upload(write_csv(records.columns, records.times))

        tags, labs = map(upload, minute_data(60, drift=0))
        models = {
            PLAIN: service.api.train(upload(steady_rows()), hidden=[10]),
            DELAYED: service.api.train(tags, lab_dataset_id=labs["id"], method="auto"),
        }
        key = keys.create(service.db, "benchmark", "admin")
        service.api.headers["Authorization"] = f"Bearer {key}"
        time.sleep(FRESH_SECONDS)
        wrk.pin(service.processes["serve"].handle, wrk.SERVER_CORE)
        yield Served(service, models, key)


@cache
def later_values(days: int) -> Matrix:
    """Minute rows (rows, tags) that neither model was trained on."""
    columns = minute_data(days, seed=1)[0].columns
    return np.array([columns[tag] for tag in TAGS]).T


def as_rows(values: Matrix) -> list[dict[str, float]]:
    return [dict(zip(TAGS, row, strict=True)) for row in values.tolist()]

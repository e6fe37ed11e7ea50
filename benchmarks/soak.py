"""Memory over 20 minutes of mixed load on simulated data, on both stacks at once."""

import itertools
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.report import print_table
from tests.harness import Api, Postgres, Service, plant_csv
from tests.harness.api import ACTIVE, answer
from tests.harness.sensors import Sensor, delayed_model, live_rows, untimed_model

MINUTES, REPORT_MINUTES = 20, 2
STEPS_PER_SECOND = 20
SENSORS = 5


class Load:
    def __init__(self, api: Api) -> None:
        self.api, self.random, self.rows = api, random.Random(0), live_rows()
        self.models = delayed_model(api), untimed_model(api)
        self.sensors = [Sensor(api, self.models[0]) for _ in range(SENSORS)]
        start = datetime.now(UTC) - timedelta(days=5)
        self.clocks = dict.fromkeys(self.sensors, start)
        self.numbers = itertools.count()
        self.job = None

    def step(self) -> None:
        weights = {
            self.predict: 150,
            self.infer: 80,
            self.read: 130,
            self.lab: 10,
            self.look: 10,
            self.refused: 5,
            self.train: 6,
            self.switch: 2,
            self.passing_sensor: 2,
            self.metrics: 2,
        }
        [action] = self.random.choices(list(weights), list(weights.values()))
        action(self.random.choice(self.sensors))

    def predict(self, sensor: Sensor) -> None:
        rows = self.random.sample(self.rows, self.random.choice([1, 1, 1, 50]))
        self.api.predict(self.models[1], rows) if self.random.random() < 0.5 else sensor.predict(rows)

    def infer(self, sensor: Sensor) -> None:
        row = self.random.choice(self.rows)
        inputs = [{"name": tag, "shape": [1], "datatype": "FP64", "data": [row[tag]]} for tag in row]
        answer(self.api.post(f"{self.api.root}/v2/models/{sensor.name}/infer", json={"inputs": inputs}))

    def read(self, sensor: Sensor) -> None:
        self.clocks[sensor] += timedelta(minutes=1)
        sensor.read([self.rows[next(self.numbers) % len(self.rows)]], [self.clocks[sensor].isoformat()])

    def lab(self, sensor: Sensor) -> None:
        sensor.lab(f"lab-{next(self.numbers)}", self.clocks[sensor].isoformat(), self.random.gauss(60, 1))

    def look(self, sensor: Sensor) -> None:
        sensor.history(start=(self.clocks[sensor] - timedelta(hours=4)).isoformat())
        self.api.items("/sensors")

    def refused(self, _: Sensor) -> None:
        answer(self.api.post(f"/sensors/none-{next(self.numbers)}/predict", json={"rows": []}), 404)

    def train(self, _: Sensor) -> None:
        """Use and delete what the last job made, and start the next on a new upload."""
        if self.job:
            job = self.api.job(self.job)
            if job["status"] in ACTIVE:
                return
            self.api.predict({"id": job["model_id"]}, self.api.rows(self.dataset))
            for path in (f"/models/{job['model_id']}", f"/datasets/{self.dataset['id']}"):
                self.api.delete(path).raise_for_status()
        self.dataset = self.api.upload(plant_csv(self.random.randint(100, 300)))
        self.job = self.api.submit(self.dataset, method=self.random.choice(["marquardt", "linear", "pls"]))

    def switch(self, sensor: Sensor) -> None:
        sensor.deploy(self.random.choice(self.models))

    def passing_sensor(self, _: Sensor) -> None:
        sensor = Sensor(self.api, self.models[0])
        sensor.read(self.rows[:1])
        sensor.predict(self.rows[:1])
        self.api.delete(sensor.path).raise_for_status()

    def metrics(self, _: Sensor) -> None:
        self.api.get(f"{self.api.root}/metrics").raise_for_status()


def soak(postgres: bool) -> list[list[str]]:
    """Every few minutes: the steps so far, and the API's and the worker's resident memory."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        service = stack.enter_context(Service(folder, stack.enter_context(Postgres()) if postgres else None))
        load, processes = Load(service.api), [service.processes["serve"].handle, *service.workers()]
        began, steps, samples = time.monotonic(), 0, []
        for minute in range(0, MINUTES + 1, REPORT_MINUTES):
            while (elapsed := time.monotonic() - began) < 60 * minute:
                time.sleep(max(0, steps / STEPS_PER_SECOND - elapsed))
                load.step()
                steps += 1
            samples.append([f"{steps:,}", *(f"{one.memory_info().rss / 1e6:.1f}" for one in processes)])
        return samples


def main() -> None:
    with ThreadPoolExecutor() as threads:
        embedded, postgres = threads.map(soak, [False, True])
    columns = ["steps", "API, MB", "worker, MB"]
    print_table(
        "Memory under mixed load",
        ["Minute", *(f"{stack} {column}" for stack in ("SQLite", "Postgres") for column in columns)],
        (
            [place * REPORT_MINUTES, *first, *second]
            for place, (first, second) in enumerate(zip(embedded, postgres, strict=True))
        ),
    )
